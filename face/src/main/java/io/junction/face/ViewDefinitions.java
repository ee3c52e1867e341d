package io.junction.face;

import io.junction.ledger.Store;
import io.junction.ledger.index.Dataset;
import java.util.List;
import java.util.stream.Stream;
import org.apache.iceberg.view.SQLViewRepresentation;
import org.apache.iceberg.view.ViewMetadata;
import org.apache.iceberg.view.ViewMetadataParser;
import org.apache.iceberg.view.ViewVersion;
import org.jspecify.annotations.Nullable;

/** Reads the views of the index. */
public final class ViewDefinitions {
  /** Iceberg wants a location for a view, and ours have none. */
  public static final String NOWHERE = "junction:/views";

  /** A view's query, with the catalog and schema in which its short names resolve. */
  public record Definition(String sql, @Nullable String catalog, List<String> namespace) {}

  private ViewDefinitions() {}

  /** The text that Spark runs for this revision of a view. */
  public static Definition of(Store store, Dataset view) {
    ViewVersion version = metadata(store, view).currentVersion();
    List<SQLViewRepresentation> texts =
        version.representations().stream()
            .filter(SQLViewRepresentation.class::isInstance)
            .map(SQLViewRepresentation.class::cast)
            .toList();
    // Like Iceberg: Spark's dialect if it is there, else the first.
    String sql =
        Stream.concat(
                texts.stream().filter(text -> text.dialect().equalsIgnoreCase("spark")),
                texts.stream())
            .findFirst()
            .map(SQLViewRepresentation::sql)
            .orElse("");
    return new Definition(
        sql, version.defaultCatalog(), List.of(version.defaultNamespace().levels()));
  }

  static ViewMetadata metadata(Store store, Dataset view) {
    return ViewMetadataParser.fromJson(
        store.datasets().viewMetadata(view).orElseThrow(() -> Lookups.redefined(view)));
  }
}
