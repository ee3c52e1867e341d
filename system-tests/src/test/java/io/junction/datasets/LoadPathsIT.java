package io.junction.datasets;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.apache.iceberg.types.Types.NestedField.required;
import static org.assertj.core.api.Assertions.assertThat;

import io.junction.contract.FileOptions;
import io.junction.contract.JunctionException;
import io.junction.contract.LoadMode;
import io.junction.contract.LoadRequest;
import io.junction.contract.Statement;
import io.junction.contract.StatementError;
import io.junction.lab.Lake;
import io.junction.lab.SideBySide;
import io.junction.lab.SystemTest;
import java.util.List;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.expressions.Literal;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;

/** The worker and Spark make the same of a file. -Dloads.seed gives other files. */
@SystemTest
@SideBySide
class LoadPathsIT {
  private static final List<String> TABLES = List.of("worker", "spark");
  private static final FileOptions OPTIONS =
      new FileOptions(
          null,
          null,
          FileOptions.DecimalMark.POINT,
          null,
          null,
          null,
          null,
          FileOptions.Binary.HEX,
          null,
          null,
          null);
  private static final String ROW =
      "to_json(struct(*), map('timestampFormat', 'G y-M-d H:m:s.SSSSSS', 'timestampNTZFormat', 'G y-M-d H:m:s.SSSSSS'))";

  private final long seed = Long.getLong("loads.seed", 1);
  private final RandomFiles files = new RandomFiles(seed);

  Lake lake;

  @Test
  void everyTypeOfSql() {
    for (String table : TABLES) {
      lake.ok(
          """
          CREATE TABLE %s (id INT NOT NULL, l BIGINT, b BOOLEAN, f FLOAT, d DOUBLE, small DECIMAL(7,2), medium DECIMAL(18,0),
            large DECIMAL(38,10), s STRING, v VARCHAR(3), day DATE, ts TIMESTAMP, ntz TIMESTAMP_NTZ, bin BINARY,
            list ARRAY<VARCHAR(4)>, m MAP<VARCHAR(3), ARRAY<TIMESTAMP>>, n MAP<INT, DOUBLE>,
            st STRUCT<id: BIGINT NOT NULL, v: VARCHAR(3), deep: ARRAY<STRUCT<bin: BINARY, price: DECIMAL(5,1), day: DATE>>>)
          PARTITIONED BY (b, bucket(2, id))
          """
              .formatted(table));
    }

    assertSameRandomRows();
    assertThat(both(LoadMode.APPEND, "id,v\n1,abc\n2,abcd\n")).contains("54006");
    assertThat(both(LoadMode.REPLACE, "{\"id\":1,\"st\":{\"id\":1,\"v\":\"abc d\"}}"))
        .contains("54006");
    assertThat(both(LoadMode.APPEND, "id,v\n1,abcd\nx,a\n")).contains("Line 3");
    assertThat(both(LoadMode.APPEND, "{\"id\":1,\"m\":{\"abc\":[],\"abc \":[]}}"))
        .contains("23505");
    assertThat(both(LoadMode.APPEND, "{\"id\":1,\"st\":{}}")).contains("NOT NULL");
    assertThat(both(LoadMode.APPEND, "l\n1\n")).contains("NOT NULL");
    both(LoadMode.APPEND, "id\n");
    assertSameRows();
    both(LoadMode.REPLACE, "id\n");
    both(LoadMode.REPLACE, "id\n");
    assertThat(lake.rows("worker")).isEmpty();
    lake.assertInvariants();
  }

  @Test
  void whatOnlyOtherEnginesDefine() {
    Schema schema =
        new Schema(
            required(1, "id", Types.UUIDType.get()),
            optional(2, "code", Types.FixedType.ofLength(3)),
            optional(3, "ids", Types.ListType.ofRequired(9, Types.UUIDType.get())),
            optional(4, "ratio", Types.FloatType.get()),
            required("kind")
                .withId(5)
                .ofType(Types.StringType.get())
                .withWriteDefault(Literal.of("new"))
                .build(),
            optional("since")
                .withId(6)
                .ofType(Types.DateType.get())
                .withWriteDefault(Literal.of(20_000))
                .build(),
            optional("n")
                .withId(7)
                .ofType(Types.LongType.get())
                .withWriteDefault(Literal.of(7L))
                .build());
    for (String table : TABLES) {
      lake.catalog(lake.token())
          .buildTable(TableIdentifier.of("default", table), schema)
          .withPartitionSpec(
              PartitionSpec.builderFor(schema).bucket("n", 2).bucket("id", 3).build())
          .withProperty("format-version", "3")
          .create();
      lake.ok("ALTER TABLE %s WRITE ORDERED BY ratio DESC, kind".formatted(table));
    }

    assertSameRandomRows();
    for (String table : TABLES) {
      lake.ok(
          "ALTER TABLE %s SET TBLPROPERTIES ('write.distribution-mode' = 'hash')".formatted(table),
          "UPDATE %s SET kind = 'old'".formatted(table));
    }
    assertSameRows();
    both(LoadMode.REPLACE, "id\n123E4567-e89b-12d3-a456-426614174000\n");
    assertSameRows();
    assertThat(lake.rows("worker", "kind, string(since), n")).containsExactly("new|2024-10-04|7");
    lake.assertInvariants();
  }

  private void assertSameRandomRows() {
    Schema schema = lake.inspector().table("worker").schema();
    String all = files.next(schema, false, 0);
    assertThat(both(LoadMode.APPEND, files.next(schema, true, 0.5)))
        .as("seed %s", seed)
        .contains("COMMITTED");
    assertSameRows();
    assertThat(both(LoadMode.REPLACE, all)).as("seed %s", seed).contains("COMMITTED");
    assertThat(both(LoadMode.APPEND, files.next(schema, true, 0)))
        .as("seed %s", seed)
        .contains("COMMITTED");
    assertSameRows();
  }

  private void assertSameRows() {
    String columns = ROW + ", _partition";
    assertThat(lake.rows("worker", columns))
        .as("seed %s", seed)
        .isNotEmpty()
        .containsExactlyInAnyOrderElementsOf(lake.rows("spark", columns));
  }

  /** Returns the answer that both give. */
  private String both(LoadMode mode, String file) {
    String answer = answer("worker", mode, file);
    assertThat(answer).as("seed %s: %s", seed, file).isEqualTo(answer("spark", mode, file));
    return answer;
  }

  private String answer(String table, LoadMode mode, String file) {
    boolean inWorker = table.equals("worker");
    lake.setWritesInWorker(inWorker);
    Statement load;
    try {
      load =
          lake.client()
              .tables()
              .load(LoadRequest.of(table, mode).withFile(OPTIONS), file.getBytes(UTF_8), null);
    } catch (JunctionException refusal) {
      return refusal.getMessage();
    }
    assertThat(Statement.WORKER_ENGINE.equals(load.engine())).isEqualTo(inWorker);
    StatementError error = load.error();
    return error == null
        ? load.outcome() + " " + load.affectedRows()
        : load.outcome() + " " + error.code() + " " + error.sqlstate();
  }
}
