package io.junction.ledger.index;

import java.util.List;
import java.util.UUID;

/** A schema of a catalog. To Iceberg REST clients it is a namespace. */
public record SchemaEntry(UUID id, UUID workspaceId, UUID catalogId, String catalog, String name)
    implements Securable {
  @Override
  public List<UUID> path() {
    return List.of(workspaceId, catalogId, id);
  }

  @Override
  public String fullName() {
    return catalog + "." + name;
  }
}
