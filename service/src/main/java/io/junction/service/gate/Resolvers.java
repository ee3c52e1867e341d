package io.junction.service.gate;

import io.junction.ledger.index.Index;
import io.junction.ledger.index.Schemas;
import io.junction.ledger.index.SharedIndex;
import io.junction.ledger.index.Workspace;
import jakarta.inject.Inject;
import java.util.LinkedHashSet;
import java.util.List;

/** Makes a {@link Resolver} for one request. */
public final class Resolvers {
  private final Schemas schemas;
  private final SharedIndex shared;

  @Inject
  public Resolvers(Schemas schemas, SharedIndex shared) {
    this.schemas = schemas;
    this.shared = shared;
  }

  /** With the workspace's declared defaults. */
  public Resolver of(Workspace workspace) {
    return of(workspace, shared);
  }

  public Resolver of(Workspace workspace, Index index) {
    return new Resolver(
        schemas,
        index,
        schemas.catalogs(workspace.id()),
        workspace.defaultCatalog(),
        List.of(workspace.defaultSchema()),
        new LinkedHashSet<>());
  }
}
