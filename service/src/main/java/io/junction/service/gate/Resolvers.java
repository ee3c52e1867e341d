package io.junction.service.gate;

import io.junction.ledger.index.Datasets;
import io.junction.ledger.index.Schemas;
import io.junction.ledger.index.Workspace;
import jakarta.inject.Inject;
import java.util.LinkedHashSet;
import java.util.List;

/** Makes a {@link Resolver} for one request. */
public final class Resolvers {
  private final Schemas schemas;
  private final Datasets datasets;

  @Inject
  public Resolvers(Schemas schemas, Datasets datasets) {
    this.schemas = schemas;
    this.datasets = datasets;
  }

  /** With the workspace's declared defaults. */
  public Resolver of(Workspace workspace) {
    return new Resolver(
        schemas,
        datasets,
        schemas.catalogs(workspace.id()),
        workspace.defaultCatalog(),
        List.of(workspace.defaultSchema()),
        new LinkedHashSet<>());
  }
}
