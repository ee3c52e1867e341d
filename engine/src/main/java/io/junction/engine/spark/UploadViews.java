package io.junction.engine.spark;

import static java.util.stream.Collectors.joining;

import io.junction.commit.SqlTypes;
import io.junction.contract.Parameters;
import io.junction.engine.Upload;
import io.junction.ledger.dataset.Uploads;
import io.junction.protocol.EngineReport;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import org.apache.spark.connect.proto.LocalRelation;
import org.apache.spark.connect.proto.Relation;
import org.sparkproject.com.google.protobuf.ByteString;
import org.sparkproject.org.apache.arrow.memory.BufferAllocator;
import org.sparkproject.org.apache.arrow.memory.RootAllocator;
import org.sparkproject.org.apache.arrow.vector.VarCharVector;
import org.sparkproject.org.apache.arrow.vector.VectorSchemaRoot;
import org.sparkproject.org.apache.arrow.vector.ipc.ArrowStreamWriter;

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
      EngineReport report = session.define(chunkView(i), lines(upload.chunks().apply(i)), wanted);
      if (!(report instanceof EngineReport.Succeeded)) {
        return report;
      } else if (!wanted.getAsBoolean()) {
        // Each call may be too short to ask by itself.
        return SparkFailures.stopped();
      }
    }
    Relation.Builder rows = SparkSession.relation(overChunks(upload.manifest()), Parameters.NONE);
    return session.define(Upload.VIEW, rows, wanted);
  }

  /** A relation with the one column {@code line}. Every line ends in a line feed. */
  private static Relation.Builder lines(byte[] text) {
    ByteString.Output stream = ByteString.newOutput(text.length + 4096);
    try (BufferAllocator memory = new RootAllocator();
        VarCharVector lines = new VarCharVector("line", memory);
        VectorSchemaRoot batch = VectorSchemaRoot.of(lines);
        ArrowStreamWriter writer = new ArrowStreamWriter(batch, null, stream)) {
      lines.allocateNew(text.length + 1L, 128);
      int count = 0;
      int start = 0;
      for (int at = 0; at < text.length; at++) {
        if (text[at] == '\n') {
          lines.setSafe(count++, text, start, at - start);
          start = at + 1;
        }
      }
      batch.setRowCount(count);
      writer.writeBatch();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return Relation.newBuilder()
        .setLocalRelation(LocalRelation.newBuilder().setData(stream.toByteString()));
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
