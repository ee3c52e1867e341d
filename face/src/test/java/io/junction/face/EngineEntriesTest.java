package io.junction.face;

import static org.assertj.core.api.Assertions.assertThat;

import io.junction.contract.Outcome;
import io.junction.contract.Statement;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.rest.RESTCatalog;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Every change that another engine makes has one committed entry, with its principal. */
class EngineEntriesTest {
  private static final TableIdentifier NAME = TableIdentifier.of("default", "t");
  private static final Schema COLUMNS =
      new Schema(
          Types.NestedField.optional(1, "id", Types.IntegerType.get()),
          Types.NestedField.optional(2, "note", Types.StringType.get()));

  @RegisterExtension final Kit kit = new Kit();
  private RESTCatalog catalog;
  private Table table;

  @BeforeEach
  void createTable() {
    catalog = kit.catalog();
    entered("CREATE TABLE", () -> table = catalog.createTable(NAME, COLUMNS));
  }

  @Test
  void changesOfRefsAndHistory() {
    entered("INSERT", () -> table.newAppend().commit());
    long first = table.currentSnapshot().snapshotId();
    entered("SET REF", () -> table.manageSnapshots().createBranch("audit").commit());
    entered("INSERT", () -> table.newAppend().toBranch("audit").commit());
    long audited = table.snapshot("audit").snapshotId();

    Statement move =
        entered(
            "SET REF", () -> table.manageSnapshots().fastForwardBranch("main", "audit").commit());
    assertThat(move.sql()).isEqualTo("-- set-snapshot-ref main to " + audited);

    entered("SET REF", () -> table.manageSnapshots().createTag("v1", audited).commit());
    entered("DROP REF", () -> table.manageSnapshots().removeBranch("audit").commit());
    entered("EXPIRE SNAPSHOTS", () -> table.expireSnapshots().expireSnapshotId(first).commit());
    assertThat(catalog.loadTable(NAME).snapshots()).containsExactly(table.snapshot(audited));
  }

  @Test
  void changesOfTheDefinition() {
    entered("ALTER TABLE", () -> table.updateSchema().deleteColumn("note").commit());
    entered("ALTER TABLE", () -> table.updateSpec().addField("id").commit());
    entered("ALTER TABLE", () -> table.replaceSortOrder().asc("id").commit());
    entered("ALTER TABLE", () -> table.updateProperties().set("format-version", "3").commit());
    Statement set = entered("ALTER TABLE", () -> table.updateProperties().set("a", "b").commit());
    Statement last = entered("ALTER TABLE", () -> table.updateProperties().remove("a").commit());

    assertThat(set.sql()).isEqualTo("-- set-properties [a]");
    Table now = catalog.loadTable(NAME);
    assertThat(now.schema().columns()).hasSize(1);
    assertThat(now.snapshots()).isEmpty();
    assertThat(now.properties().keySet())
        .filteredOn(key -> key.startsWith("carbon.change."))
        .containsExactly("carbon.change." + last.id());
  }

  @Test
  void changesOfNamesViewsAndSchemas() {
    Namespace sales = Namespace.of("sales");
    TableIdentifier moved = TableIdentifier.of(sales, "t");
    entered("CREATE SCHEMA", () -> catalog.createNamespace(sales));
    entered("ALTER SCHEMA", () -> catalog.setProperties(sales, new HashMap<>(Map.of("a", "b"))));
    entered("ALTER SCHEMA", () -> catalog.removeProperties(sales, new HashSet<>(List.of("a"))));
    entered("RENAME TABLE", () -> catalog.renameTable(NAME, moved));
    entered("DROP TABLE", () -> catalog.dropTable(moved, false));
    entered(
        "CREATE VIEW",
        () ->
            catalog
                .buildView(NAME)
                .withSchema(COLUMNS)
                .withDefaultNamespace(sales)
                .withQuery("spark", "SELECT 1, 'a'")
                .create());
    entered("REPLACE VIEW", () -> catalog.loadView(NAME).updateProperties().set("a", "b").commit());
    entered("RENAME VIEW", () -> catalog.renameView(NAME, moved));
    entered("DROP VIEW", () -> catalog.dropView(moved));
    entered("DROP SCHEMA", () -> catalog.dropNamespace(sales));
  }

  private Statement entered(String verb, Runnable change) {
    int before = kit.entries().size();
    change.run();
    List<Statement> after = kit.entries();
    assertThat(after).as(verb).hasSize(before + 1);
    assertThat(after.get(0))
        .extracting(Statement::verb, Statement::principal, Statement::writer, Statement::outcome)
        .containsExactly(verb, "kit", "engine", Outcome.COMMITTED);
    return after.get(0);
  }
}
