package io.junction.ledger.index;

import java.util.List;
import java.util.UUID;

/** A catalog of a workspace. To Iceberg REST clients it is a warehouse. */
public record CatalogEntry(UUID id, UUID workspaceId, String name) implements Securable {
  @Override
  public List<UUID> path() {
    return List.of(workspaceId, id);
  }

  @Override
  public String fullName() {
    return name;
  }
}
