package io.junction.datasets;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.junction.client.TablesApi;
import io.junction.client.Transaction;
import io.junction.contract.AffectedRows;
import io.junction.contract.ErrorCode;
import io.junction.contract.FileOptions;
import io.junction.contract.Json;
import io.junction.contract.LoadMode;
import io.junction.contract.LoadRequest;
import io.junction.contract.QueryResult;
import io.junction.contract.Statement;
import io.junction.lab.Lake;
import io.junction.lab.SideBySide;
import io.junction.lab.SystemTest;
import io.junction.local.faults.Fault;
import io.junction.local.faults.FaultAction;
import io.junction.local.faults.Match;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.zip.GZIPOutputStream;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.io.LocalOutputFile;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@SystemTest
@SideBySide
class CreateLoadIT {
  private static final LoadRequest CREATE =
      LoadRequest.of("t", LoadMode.CREATE).withFile(FileOptions.NONE.withColumns("Note=-"));

  Lake lake;

  @Test
  void aFileBecomesATableOnceOrNotAtAll(@TempDir Path directory) throws IOException {
    TablesApi tables = lake.client().tables();
    byte[] file =
        packed("id;Zip `code`;amount;Note\n12345678901234567890;01067;1.234,50;a\n2;10115;;b\n");

    assertThatThrownBy(
            () -> lake.user("rea", "reader").tables().load(CREATE.asDryRun(), file, null))
        .hasMessageContainingAll("not-authorized", "TABLE_CREATE");
    Statement preview = tables.load(CREATE.asDryRun(), file, null);
    Statement capped = tables.load(CREATE.withMaxAffectedRows(1), file, null);
    assertThat(capped.error().code()).isEqualTo(ErrorCode.TOO_MANY_ROWS);
    assertThatThrownBy(() -> tables.describe("t")).hasMessageContaining("unresolved-table");

    Fault lost = lake.faceFaults().once(Match.commit("t"), FaultAction.dropRequest());
    Statement created = tables.load(CREATE, file, "k").orThrow();
    lost.awaitFired();
    Statement again = tables.load(CREATE, file, "k");

    assertThat(created.affectedRows())
        .isEqualTo(preview.affectedRows())
        .isEqualTo(new AffectedRows(2, 0, 0));
    assertThat(again.id()).isEqualTo(created.id());
    assertThat(again.warnings()).isEqualTo(preview.warnings()).hasSize(1);
    assertThatThrownBy(() -> tables.load(CREATE, file, "other"))
        .hasMessageContainingAll("conflict", "exists already");
    assertThat(tables.describe("t").schema().stream().map(c -> c.name() + " " + c.type()).toList())
        .isEqualTo(preview.result().columns().stream().map(c -> c.name() + " " + c.type()).toList())
        .isEqualTo(List.of("id DECIMAL(38,0)", "Zip `code` STRING", "amount DECIMAL(18,2)"));
    assertThat(lake.rows("t"))
        .containsExactlyInAnyOrder("12345678901234567890|01067|1234.50", "2|10115|NULL");

    LoadRequest append = LoadRequest.of("t", LoadMode.APPEND).withFile(CREATE.file());
    Statement appended = tables.load(append, parquet(directory.resolve("more.parquet")), null);
    assertThat(appended.orThrow().engine()).isEqualTo(Statement.WORKER_ENGINE);
    assertThat(lake.rows("t", "count(*), sum(amount)")).containsExactly("2002|3234.50");
    lake.assertInvariants();
  }

  @Test
  void namesStayTextAndNestedValuesKeepTheirDigits() {
    byte[] file =
        """
        {"cells":"007","a.b, ${env:HOME}":1e-300,"it's\\\\":{"x`'y":[12345678901234567890.10,null],"at":"2024-02-01T15:30:00+05:30"},"none":{}}
        {"line":"1500-01-01 10:00:00.000001"}
        """
            .getBytes(UTF_8);
    TablesApi tables = lake.client().tables();
    LoadRequest create = LoadRequest.of("t", LoadMode.CREATE);

    QueryResult preview = tables.load(create.asDryRun(), file, null).result();
    Fault lost = lake.faceFaults().once(Match.commit("t"), FaultAction.dropReply());
    tables.load(create, file, null).orThrow();
    lost.awaitFired();

    QueryResult table = lake.ok("SELECT * FROM t ORDER BY cells NULLS LAST").result();
    assertThat(table.columns()).isEqualTo(preview.columns());
    assertThat(Json.write(table.rows()))
        .isEqualTo(Json.write(preview.rows()))
        .contains("\"007\"", "12345678901234567890.10", "T10:00:00Z", "10:00:00.000001");
    lake.assertInvariants();
  }

  @Test
  void ofTwoLoadsForOneNameOnlyOneLands() {
    TablesApi tables = lake.client().tables();
    LoadRequest create = LoadRequest.of("t", LoadMode.CREATE);

    Fault held = lake.faceFaults().once(Match.commit("t"), FaultAction.holdRequest());
    Statement first = tables.startLoad(create, "a\n1\n".getBytes(UTF_8), "first", Duration.ZERO);
    held.awaitFired();
    Statement second = tables.startLoad(create, "b\n2\n".getBytes(UTF_8), "second", Duration.ZERO);
    held.release();

    boolean firstLanded = lake.await(first).error() == null;
    assertThat(lake.await(second).error() == null).isNotEqualTo(firstLanded);
    assertThat(lake.rows("t")).containsExactly(firstLanded ? "1" : "2");
    lake.assertInvariants();
  }

  @Test
  void inATransactionTheTableAppearsAtTheCommit() {
    LoadRequest create = LoadRequest.of("t", LoadMode.CREATE);
    try (Transaction rolledBack = lake.client().transactions().open()) {
      rolledBack.load(create, "id\n1\n".getBytes(UTF_8), null);
    }
    try (Transaction transaction = lake.client().transactions().open()) {
      transaction.load(create.asDryRun(), "id\n2\n".getBytes(UTF_8), null);
      transaction.load(create, "id\n3\n".getBytes(UTF_8), null);
      assertThatThrownBy(() -> lake.client().tables().describe("t"))
          .hasMessageContaining("unresolved-table");
      transaction.commit();
    }

    assertThat(lake.rows("t")).containsExactly("3");
    lake.assertInvariants();
  }

  private static byte[] packed(String text) throws IOException {
    ByteArrayOutputStream file = new ByteArrayOutputStream();
    try (OutputStream out = new GZIPOutputStream(file)) {
      out.write(text.getBytes(UTF_8));
    }
    return file.toByteArray();
  }

  /** Too large for the server to hold in memory, so it is read from several places of a file. */
  private static Path parquet(Path file) throws IOException {
    MessageType schema =
        MessageTypeParser.parseMessageType(
            "message rows { required binary Note (STRING); required int32 amount; }");
    try (ParquetWriter<Group> writer =
        ExampleParquetWriter.builder(new LocalOutputFile(file)).withType(schema).build()) {
      for (int i = 0; i < 2_000; i++) {
        writer.write(
            new SimpleGroup(schema)
                .append("Note", UUID.randomUUID().toString())
                .append("amount", 1));
      }
    }
    assertThat(Files.size(file)).isGreaterThan(64 << 10);
    return file;
  }
}
