package io.junction.port;

import static org.assertj.core.api.Assertions.assertThat;

import io.junction.lab.Entry;
import io.junction.lab.Lake;
import io.junction.lab.Needs;
import io.junction.lab.SideBySide;
import io.junction.lab.SystemTest;
import io.junction.local.Programs;
import java.util.List;
import org.junit.jupiter.api.Test;

/** PyHive and its SQLAlchemy dialect on the SQL port. */
@Needs(PyHive.PYTHON)
@SystemTest
@SideBySide
class PyHiveIT {
  Lake lake;

  @Test
  void writesReadsAndReflects() throws Exception {
    lake.ok(
        "CREATE SCHEMA sales",
        "CREATE TABLE sales.orders (id BIGINT, name STRING, total DECIMAL(9, 2), placed TIMESTAMP)"
            + " PARTITIONED BY (days(placed))",
        "CREATE TABLE sales.by_name (id INT, name STRING) PARTITIONED BY (name)",
        "CREATE VIEW sales.recent AS SELECT id FROM sales.orders");

    Programs.Result result = Programs.run(PyHive.command("pyhive_tour.py", lake, lake.token()));

    assertThat(result.status()).as(result.output()).isZero();
    List<String> lines = result.output().lines().toList();
    assertThat(lines)
        .contains(
            "row: [(1, \"O'Hara\\\\ é\", Decimal('10.50'), datetime.datetime(2026, 1, 31, 10, 0, 0, 250000),"
                + " None, b'\\x00\\xff', '[true]')]",
            "pages: True",
            "error: SQLSTATE 22012",
            "proxy: [('ana',)]",
            "schemas: ['default', 'sales']",
            "tables: ['by_name', 'orders', 'recent']",
            "views: ['recent']",
            "exists: [True, False]",
            "orders: ['id BigInteger', 'name String', 'total HiveDecimal', 'placed HiveTimestamp']",
            "by_name: ['id Integer', 'name String']",
            "recent: ['id BigInteger']",
            "select: [(1, Decimal('10.50'))]");
    assertThat(lines).anyMatch(line -> line.startsWith("bad token: TTransportException"));
    Entry insert =
        lake.inspector().entries().stream()
            .filter(entry -> entry.verb().startsWith("INSERT"))
            .findFirst()
            .orElseThrow();
    assertThat(lines)
        .anyMatch(line -> line.startsWith("log: ") && line.contains(insert.id().toString()));
    assertThat(lake.rows("sales.orders", "id, name, total")).containsExactly("1|O'Hara\\ é|10.50");
    lake.assertInvariants();
  }
}
