package io.junction.erase;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.grpc.StatusRuntimeException;
import io.junction.lab.Lake;
import io.junction.local.Child;
import io.temporal.api.common.v1.WorkflowExecution;
import io.temporal.client.WorkflowClient;
import io.temporal.client.WorkflowExecutionMetadata;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import java.util.zip.GZIPInputStream;
import org.apache.avro.file.DataFileStream;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.commons.io.FileUtils;
import org.apache.commons.io.filefilter.TrueFileFilter;
import org.apache.commons.io.function.Uncheck;
import org.apache.iceberg.puffin.Puffin;
import org.apache.iceberg.puffin.PuffinReader;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.hadoop.ParquetReader;
import org.apache.parquet.hadoop.example.GroupReadSupport;

/** Looks for a value wherever a stack keeps anything, without asking Junction. */
final class ValueSearch {
  /** Short enough for a manifest's bounds to hold it whole. */
  final String value = "zq" + UUID.randomUUID().toString().replace("-", "").substring(0, 12);

  private final Lake lake;
  private final Instant since = Instant.now().minusSeconds(5);
  private final List<String> spellings = new ArrayList<>();

  ValueSearch(Lake lake) {
    this.lake = lake;
    spellings.addAll(List.of(value, HexFormat.of().formatHex(value.getBytes(UTF_8))));
    // Base64 spells it in three ways, by where in a group of three bytes it starts.
    for (int skipped = 0; skipped < 3; skipped++) {
      spellings.add(
          Base64.getEncoder()
              .encodeToString(value.substring(skipped, skipped + 12).getBytes(UTF_8)));
    }
  }

  /** The kinds of place that hold it. */
  Set<String> places() {
    Set<String> found = new TreeSet<>();
    Uncheck.run(() -> searchStorage(found));
    Uncheck.run(() -> searchLogs(found));
    try (Connection connection = lake.jdbc()) {
      searchPostgres(connection, found);
    } catch (SQLException e) {
      throw new AssertionError(e);
    }
    searchTemporal(found);
    return found;
  }

  private void searchStorage(Set<String> found) throws IOException {
    for (var each :
        FileUtils.listFilesAndDirs(
            lake.inspector().directory().toFile(), TrueFileFilter.TRUE, TrueFileFilter.TRUE)) {
      Path file = each.toPath();
      if (holds(file.toString())) {
        found.add("path");
      }
      try {
        if (Files.isRegularFile(file) && holds(contents(file))) {
          found.add("file " + each.getName().replaceFirst(".*\\.", ""));
        }
      } catch (NoSuchFileException deleted) {
        // Upkeep may run beside the search.
      }
    }
  }

  /** Its bytes, and what they decompress to. */
  private static String contents(Path file) throws IOException {
    byte[] bytes = Files.readAllBytes(file);
    String raw = new String(bytes, ISO_8859_1);
    StringBuilder text = new StringBuilder(raw);
    if (raw.startsWith("PAR1")) {
      try (ParquetReader<Group> rows =
          ParquetReader.builder(new GroupReadSupport(), new org.apache.hadoop.fs.Path(file.toUri()))
              .build()) {
        for (Group row = rows.read(); row != null; row = rows.read()) {
          text.append(row);
        }
      }
    } else if (raw.startsWith("Obj\1")) {
      try (var records =
          new DataFileStream<>(new ByteArrayInputStream(bytes), new GenericDatumReader<>())) {
        records.forEach(text::append);
      }
    } else if (raw.startsWith("PFA1")) {
      try (PuffinReader puffin =
          Puffin.read(org.apache.iceberg.Files.localInput(file.toFile())).build()) {
        puffin
            .readAll(puffin.fileMetadata().blobs())
            .forEach(blob -> text.append(ISO_8859_1.decode(blob.second())));
      }
    } else if (raw.startsWith("\u001f\u008b")) {
      try (GZIPInputStream unzipped = new GZIPInputStream(new ByteArrayInputStream(bytes))) {
        text.append(new String(unzipped.readAllBytes(), ISO_8859_1));
      }
    }
    return text.toString();
  }

  /** Every column of every table, as text, in which bytes are hexadecimal. */
  private void searchPostgres(Connection connection, Set<String> found) throws SQLException {
    for (String table :
        column(
            connection,
            "SELECT format('%I.%I', schemaname, tablename) FROM pg_tables WHERE schemaname NOT IN ('pg_catalog', 'information_schema')")) {
      for (String cell :
          column(
              connection,
              "SELECT cell.key || ' ' || cell.value FROM %s stored, jsonb_each_text(to_jsonb(stored.*)) cell WHERE length(cell.value) >= %s"
                  .formatted(table, value.length()))) {
        if (holds(cell)) {
          found.add(table + "." + cell.substring(0, cell.indexOf(' ')));
        }
      }
    }
  }

  private static List<String> column(Connection connection, String sql) throws SQLException {
    List<String> cells = new ArrayList<>();
    try (var statement = connection.createStatement();
        ResultSet rows = statement.executeQuery(sql)) {
      while (rows.next()) {
        cells.add(rows.getString(1));
      }
    }
    return cells;
  }

  private void searchTemporal(Set<String> found) {
    WorkflowClient temporal = lake.temporal();
    for (WorkflowExecutionMetadata listed :
        temporal.listExecutions("StartTime >= '" + since + "'").toList()) {
      WorkflowExecution run = listed.getExecution();
      try {
        if (holds(listed.getWorkflowExecutionInfo().toByteString().toString(ISO_8859_1))
            || temporal
                .streamHistory(run.getWorkflowId(), run.getRunId())
                .anyMatch(event -> holds(event.toByteString().toString(ISO_8859_1)))) {
          found.add("history " + listed.getWorkflowType());
        }
      } catch (StatusRuntimeException e) {
        // The list lags behind a deletion.
        if (e.getStatus().getCode() != io.grpc.Status.Code.NOT_FOUND) {
          throw e;
        }
      }
    }
  }

  private void searchLogs(Set<String> found) throws IOException {
    for (Child process : lake.stack().children()) {
      if (Files.exists(process.log()) && holds(Files.readString(process.log(), ISO_8859_1))) {
        found.add("log " + process.name());
      }
    }
  }

  private boolean holds(String text) {
    return spellings.stream().anyMatch(text::contains);
  }
}
