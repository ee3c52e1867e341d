package io.junction.ledger.index;

import java.util.List;
import java.util.UUID;

/**
 * A tenant.
 *
 * @param upstreamNamespace the opaque namespace that holds its tables in the upstream catalog
 */
public record Workspace(
    UUID id,
    String name,
    String defaultCatalog,
    String defaultSchema,
    String upstreamNamespace,
    boolean readOnly)
    implements Securable {
  @Override
  public List<UUID> path() {
    return List.of(id);
  }

  @Override
  public String fullName() {
    return "*";
  }
}
