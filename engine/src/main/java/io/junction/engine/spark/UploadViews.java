package io.junction.engine.spark;

import static java.util.stream.Collectors.joining;

import io.junction.commit.SqlTypes;
import io.junction.engine.Upload;
import io.junction.ledger.dataset.Uploads;
import io.junction.protocol.EngineReport;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;

/** Sends a load's rows to its Spark session, as temporary views. */
final class UploadViews {
  /**
   * A chunk is one task. Spark takes its few long lines for a tiny table, so it may broadcast only
   * what it has measured.
   */
  static final Map<String, String> SETTINGS =
      Map.of(
          "spark.sql.leafNodeDefaultParallelism", "1",
          "spark.sql.autoBroadcastJoinThreshold", "-1",
          "spark.sql.adaptive.autoBroadcastJoinThreshold", "10MB");

  private UploadViews() {}

  /** Makes {@link Upload#VIEW}, holding one chunk at a time. */
  static EngineReport define(Upload upload, SparkSession session, BooleanSupplier wanted) {
    for (int i = 0; i < upload.manifest().chunks(); i++) {
      EngineReport report = session.defineLines(chunkView(i), upload.chunks().apply(i), wanted);
      if (!(report instanceof EngineReport.Succeeded)) {
        return report;
      } else if (!wanted.getAsBoolean()) {
        // Each call may be too short to ask by itself.
        return SparkFailures.stopped();
      }
    }
    return session.defineView(Upload.VIEW, overChunks(upload.manifest()), wanted);
  }

  private static String overChunks(Uploads.Manifest manifest) {
    return "SELECT %s FROM (SELECT explode(from_json(line, 'ARRAY<ARRAY<STRING>>', map('mode', 'FAILFAST'))) AS cells FROM (%s))"
        .formatted(
            manifest.columns().stream()
                .map(c -> c.expression() + " AS " + SqlTypes.quote(c.name()))
                .collect(joining(", ")),
            IntStream.range(0, manifest.chunks())
                .mapToObj(i -> "SELECT line FROM " + chunkView(i))
                .collect(joining(" UNION ALL ")));
  }

  private static String chunkView(int number) {
    return "`upload+" + number + "`";
  }
}
