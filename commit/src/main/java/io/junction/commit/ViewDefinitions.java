package io.junction.commit;

import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.ledger.index.Dataset;
import io.junction.ledger.index.Datasets;
import jakarta.inject.Inject;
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

  /** The views of {@code information_schema}, which are not in the index. */
  public static final List<String> INFORMATION_SCHEMA =
      List.of("columns", "schemata", "tables", "views");

  private final Datasets datasets;

  @Inject
  public ViewDefinitions(Datasets datasets) {
    this.datasets = datasets;
  }

  /** The text that Spark runs for this revision of a view. */
  public Definition of(Dataset view) {
    ViewVersion version = metadata(view).currentVersion();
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

  public ViewMetadata metadata(Dataset view) {
    return ViewMetadataParser.fromJson(
        datasets.viewMetadata(view).orElseThrow(() -> redefined(view)));
  }

  /** The engine must not run a view's text that the gate has not read. */
  public static JunctionException redefined(Dataset view) {
    return new JunctionException(
        ErrorCode.UNAVAILABLE,
        "The view " + view.fullName() + " was redefined just now. Send the statement again.");
  }
}
