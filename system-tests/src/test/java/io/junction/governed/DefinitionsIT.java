package io.junction.governed;

import io.junction.contract.StatementRequest;
import io.junction.lab.SideBySide;
import java.io.IOException;
import java.util.List;
import org.apache.iceberg.Schema;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.rest.RESTCatalog;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;

/** What a definition says is kept or refused, and no change of one leaves a table unusable. */
@SideBySide
class DefinitionsIT extends Governed {
  @Test
  void aViewKeepsItsColumnsWhenItsTableGainsOne() throws IOException {
    runs("CREATE TABLE t AS SELECT 5 AS net", "CREATE VIEW v AS SELECT *, net * 2 AS gross FROM t");
    try (RESTCatalog catalog = lake.catalog(lake.token())) {
      // Another engine's view has no record of its query's columns.
      catalog
          .buildView(TableIdentifier.of("default", "foreign"))
          .withSchema(
              new Schema(
                  Types.NestedField.optional(1, "net", Types.IntegerType.get()),
                  Types.NestedField.optional(2, "gross", Types.IntegerType.get())))
          .withDefaultNamespace(Namespace.of("default"))
          .withQuery("spark", "SELECT *, net * 2 AS gross FROM t")
          .create();
    }
    runs("ALTER TABLE t ADD COLUMN qty INT", "UPDATE t SET qty = 77");
    answer("SELECT gross FROM v").containsExactly("10");
    answer("SELECT gross FROM foreign").containsExactly("10");
    runs("ALTER TABLE t ADD COLUMN gross INT");
    fails("TABLE v").contains("SQL_ERROR", "51024", "CREATE OR REPLACE VIEW");
  }

  @Test
  void theCurrentUserIsTheEndUser() {
    lake.user("ana", "member");
    answer(as("ana"), StatementRequest.of("SELECT current_user()")).containsExactly("ana");
    answer("SELECT current_user()").containsExactly("owner");
  }

  @Test
  void whatCouldNotBeKeptOrReadIsRefused() {
    runs("CREATE TABLE t (v VARCHAR(3))");
    List<Object> before = world();
    fails("CREATE TABLE c (s STRING COLLATE UTF8_LCASE)").contains("cannot keep the collation");
    fails("CREATE TABLE c AS SELECT 1 id, false _deleted").contains("`_deleted` is reserved");
    fails("ALTER TABLE t RENAME COLUMN v TO _FILE").contains("`_FILE` is reserved");
    fails("INSERT INTO t VALUES ('toolong')").contains("EXCEED_LIMIT_LENGTH");
    soft.assertThat(world()).isEqualTo(before);
    stored("t").isEmpty();
  }

  @Test
  void rowsCanBeDeletedOnceAnEarlierPartitionsColumnIsDropped() {
    runs(
        "CREATE TABLE t PARTITIONED BY (r) TBLPROPERTIES ("
            + CountsIT.MERGE_ON_READ
            + ") AS SELECT id, 'x' AS r FROM range(0, 4, 1, 1)",
        "DELETE FROM t WHERE id = 0",
        "ALTER TABLE t DROP PARTITION FIELD r",
        "ALTER TABLE t DROP COLUMN r");
    var delete = lake.ok("DELETE FROM t WHERE id = 1");
    stored("t").containsExactlyInAnyOrder("2", "3");
    soft.assertThat(lake.client().undo(delete.id()).error()).isNull();
    stored("t").containsExactlyInAnyOrder("1", "2", "3");
  }

  @Test
  void aLongPartitionValueIsStored() {
    String title = "Министерство науки и высшего образования России";
    runs("CREATE TABLE t PARTITIONED BY (title) AS SELECT '" + title + "' AS title");
    var delete = lake.ok("DELETE FROM t");
    soft.assertThat(lake.client().undo(delete.id()).error()).isNull();
    runs("INSERT INTO t VALUES ('" + title + "')");
    stored("t").containsExactly(title, title);
  }

  @Test
  void aColumnMayTakeTheNameOfARenamedPartitionColumn() {
    runs(
        "CREATE TABLE t PARTITIONED BY (region) AS SELECT 'north' AS region",
        "ALTER TABLE t RENAME COLUMN region TO area",
        "ALTER TABLE t ADD COLUMN region INT",
        "INSERT INTO t VALUES ('south', 7)");
    stored("t").containsExactlyInAnyOrder("north|NULL", "south|7");
    runs("DELETE FROM t WHERE area = 'north'");
    stored("t").containsExactly("south|7");
    lake.assertInvariants();
  }

  @Test
  void overwritingAPartitionSparesTheOtherRowsOfAnOlderFile() {
    runs(
        "CREATE TABLE t AS SELECT /*+ COALESCE(1) */ * FROM VALUES (1, 'mon'), (2, 'tue') v(id, day)",
        "ALTER TABLE t ADD PARTITION FIELD day",
        "INSERT OVERWRITE t PARTITION (day = 'mon') VALUES (9)");
    stored("t").containsExactlyInAnyOrder("9|mon", "2|tue");
  }
}
