package io.junction.datasets;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.junction.client.JunctionClient;
import io.junction.client.QueryFilter;
import io.junction.contract.EraseRequest;
import io.junction.contract.LoadMode;
import io.junction.contract.LoadRequest;
import io.junction.contract.ResultFormat;
import io.junction.contract.Statement;
import io.junction.contract.StatementRequest;
import io.junction.lab.Lake;
import io.junction.lab.Outside;
import io.junction.lab.SideBySide;
import io.junction.lab.SystemTest;
import java.io.IOException;
import java.io.InputStream;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.UUID;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.io.LocalInputFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@SystemTest
@SideBySide
class DownloadIT {
  /** Three pages. */
  private static final String QUERY =
      """
      SELECT id - 9007199254740993 AS id, CAST(-id / 4 AS DECIMAL(20, 2)) AS n,
        CASE id % 3 WHEN 0 THEN '' WHEN 1 THEN ' a,"é' END AS s, X'FB' AS b,
        TIMESTAMP '2026-01-31 10:00:00.000001' AS ts, named_struct('a b', array(id, NULL)) AS o
      FROM range(2500)
      """;

  Lake lake;

  @Test
  void aResultComesWholeInEachFormatAndOnlyToItsPrincipal(@TempDir Path directory)
      throws IOException {
    JunctionClient client = lake.client();
    UUID id = lake.ok(QUERY).id();
    lake.ok(
        "CREATE TABLE t (id BIGINT, n DECIMAL(20, 2), s STRING, b BINARY, ts TIMESTAMP, o STRUCT<`a b`: ARRAY<BIGINT>>)");
    byte[] csv = download(id, ResultFormat.CSV);
    LoadRequest load = LoadRequest.of("t", LoadMode.APPEND);
    assertThat(client.tables().load(load, csv, null).error()).isNull();

    // The file loads back as the same values. A script's result is that of its last query.
    Statement script =
        client.run(StatementRequest.script("SELECT 1; SELECT * FROM t ORDER BY id"), null);
    byte[] lines = download(id, ResultFormat.JSONL);
    assertThat(new String(lines, UTF_8)).hasLineCount(2500);
    assertThat(download(script.id(), ResultFormat.JSONL)).isEqualTo(lines);

    assertThat(overHttp10(id))
        .contains("Content-Length: " + csv.length)
        .endsWith(new String(csv, UTF_8));
    assertThatThrownBy(() -> client.asUser("bo").download(id, ResultFormat.CSV))
        .hasMessageContaining("not-found");
    assertThat(lake.outside().get(path(id) + "?format=xlsx").status()).isEqualTo(400);

    Path parquet = directory.resolve("t.parquet");
    Outside.Exit saved =
        lake.outside().cli("sql", QUERY, "--format", "parquet", "-o", parquet.toString());
    assertThat(saved.status()).as(saved.err()).isZero();
    try (ParquetFileReader file = ParquetFileReader.open(new LocalInputFile(parquet))) {
      assertThat(file.getRecordCount()).isEqualTo(2500);
    }
  }

  @Test
  void aTruncatedResultSaysSoAndOneThatLosesAPageIsCut() throws Exception {
    StatementRequest query =
        StatementRequest.of("SELECT -id AS `=x`, '=1+1' AS f FROM range(1, 5000)");
    UUID id = lake.client().run(query.withMaxRows(1500), null).id();

    Outside.Answer file = lake.outside().get(path(id));
    assertThat(file.body()).startsWith("'=x,f\r\n-1,\"'=1+1\"\r\n").hasLineCount(1501);
    assertThat(file.headers().firstValue("Junction-Truncated")).contains("true");
    assertThat(file.headers().firstValue("Content-Disposition"))
        .contains("attachment; filename=\"result-" + id + "-truncated.csv\"");

    try (var db = lake.jdbc();
        var delete =
            db.prepareStatement("DELETE FROM query_pages WHERE query_id = ? AND number = 1")) {
      delete.setObject(1, id);
      assertThat(delete.executeUpdate()).isEqualTo(1);
    }
    assertThatThrownBy(() -> lake.outside().get(path(id)))
        .hasRootCauseInstanceOf(IOException.class);
  }

  @Test
  void rareTypesComeInEachFormat(@TempDir Path directory) throws IOException {
    String query =
        """
        SELECT NULL AS z, CAST(array(double('NaN')) AS VARIANT) AS v, map(1, 'a') AS m, map('k', 1Y) AS n,
          named_struct('a', 1, 'a', -0.5F) AS o, INTERVAL '-1' DAY AS i, '=1' COLLATE UTF8_LCASE AS c,
          TIMESTAMP_NTZ '2026-01-31 10:00:00' AS t, -1E-7BD AS d, array() AS e
        """;
    UUID id = lake.ok(query).id();

    assertThat(new String(download(id, ResultFormat.JSONL), UTF_8)).contains("\"v\":[\"NaN\"]");
    assertThat(new String(download(id, ResultFormat.CSV), UTF_8))
        .endsWith(",\"PT-24H\",\"'=1\",2026-01-31T10:00:00,-0.0000001,\"[]\"\r\n");
    Path parquet = Files.write(directory.resolve("r.parquet"), download(id, ResultFormat.PARQUET));
    try (ParquetFileReader file = ParquetFileReader.open(new LocalInputFile(parquet))) {
      assertThat(file.getRecordCount()).isEqualTo(1);
      assertThat(file.getFileMetaData().getSchema().getPaths())
          .extracting(path -> String.join(".", path))
          .contains("m.key_value.key", "n.key_value.value", "o.a", "o.a_2", "e.list.element");
    }
  }

  @Test
  void anErasureTakesTheStoredChangesOfAWriteToo() throws IOException {
    JunctionClient client = lake.client();
    lake.ok("CREATE TABLE people (email STRING)");
    UUID insert = lake.ok("INSERT INTO people VALUES ('ana@example.com')").id();
    assertThat(client.changes(insert, null)).hasSize(1);
    UUID changes = client.queries(QueryFilter.ALL).findFirst().orElseThrow().id();
    assertThat(new String(download(changes, ResultFormat.CSV), UTF_8)).contains("ana@example.com");

    client.tables().erase(EraseRequest.of("people", "true").applied(), null).orThrow();

    assertThat(client.queries(QueryFilter.ALL)).isEmpty();
    assertThat(lake.outside().get(path(changes)).status()).isEqualTo(404);
  }

  private byte[] download(UUID id, ResultFormat format) throws IOException {
    try (InputStream file = lake.client().download(id, format)) {
      return file.readAllBytes();
    }
  }

  private String overHttp10(UUID id) throws IOException {
    URI api = lake.worker().api();
    try (Socket socket = new Socket(api.getHost(), api.getPort())) {
      socket.setSoTimeout(60_000);
      String request =
          "GET %s HTTP/1.0\r\nAuthorization: Bearer %s\r\n\r\n".formatted(path(id), lake.token());
      socket.getOutputStream().write(request.getBytes(UTF_8));
      return new String(socket.getInputStream().readAllBytes(), UTF_8);
    }
  }

  private static String path(UUID id) {
    return "/v1/statements/" + id + "/result";
  }
}
