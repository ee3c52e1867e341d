package io.junction.service.dataset;

import io.junction.commit.PrivateViews;
import io.junction.commit.ViewDefinitions;
import io.junction.commit.upstream.Upstream;
import io.junction.commit.upstream.UpstreamGateway;
import io.junction.ledger.access.Isolation;
import io.junction.ledger.access.Rights;
import io.junction.ledger.index.CatalogEntry;
import io.junction.ledger.index.Dataset;
import io.junction.ledger.index.SchemaEntry;
import io.junction.ledger.index.Schemas;
import io.junction.ledger.operation.Indexes;
import jakarta.inject.Inject;
import java.util.List;
import java.util.Optional;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableMetadata;

/** The catalogs, schemas, tables and views that a principal may see, by name and without Spark. */
public final class Listings {
  private final Schemas schemas;
  private final Indexes indexes;
  private final UpstreamGateway upstream;
  private final PrivateViews views;

  @Inject
  Listings(Schemas schemas, Indexes indexes, UpstreamGateway upstream, PrivateViews views) {
    this.schemas = schemas;
    this.indexes = indexes;
    this.upstream = upstream;
    this.views = views;
  }

  public List<CatalogEntry> catalogs(Rights viewer) {
    return schemas.catalogs(viewer.subject().workspace().id()).stream()
        .filter(viewer::sees)
        .toList();
  }

  public List<SchemaEntry> schemas(Rights viewer, Isolation view, CatalogEntry catalog) {
    return indexes.of(view).schemas(catalog).stream().filter(viewer::sees).toList();
  }

  public List<Dataset> datasets(Rights viewer, Isolation view, SchemaEntry schema) {
    return indexes.of(view).list(schema).stream().filter(viewer::sees).toList();
  }

  /** Empty if the viewer may not describe the dataset, or the upstream no longer has it. */
  public Optional<Schema> columns(Rights viewer, Isolation view, Dataset dataset) {
    if (!viewer.describes(dataset)) {
      return Optional.empty();
    }
    return dataset.isView()
        ? Optional.of(ViewDefinitions.metadata(indexes.of(view), dataset).schema())
        : views
            .stagedIn(view, dataset)
            .or(() -> upstream.find(Upstream.nameOf(dataset)))
            .map(TableMetadata::schema);
  }
}
