package io.junction.sql.engine;

import io.junction.sql.facts.Verb;
import java.util.Map;
import org.apache.spark.sql.catalyst.plans.logical.AddColumns;
import org.apache.spark.sql.catalyst.plans.logical.AddPartitionField;
import org.apache.spark.sql.catalyst.plans.logical.AlterColumns;
import org.apache.spark.sql.catalyst.plans.logical.AlterTableCommand;
import org.apache.spark.sql.catalyst.plans.logical.CommentOnTable;
import org.apache.spark.sql.catalyst.plans.logical.CreateNamespace;
import org.apache.spark.sql.catalyst.plans.logical.CreateView;
import org.apache.spark.sql.catalyst.plans.logical.DropColumns;
import org.apache.spark.sql.catalyst.plans.logical.DropIdentifierFields;
import org.apache.spark.sql.catalyst.plans.logical.DropNamespace;
import org.apache.spark.sql.catalyst.plans.logical.DropPartitionField;
import org.apache.spark.sql.catalyst.plans.logical.DropTable;
import org.apache.spark.sql.catalyst.plans.logical.DropView;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.RenameColumn;
import org.apache.spark.sql.catalyst.plans.logical.RenameTable;
import org.apache.spark.sql.catalyst.plans.logical.ReplacePartitionField;
import org.apache.spark.sql.catalyst.plans.logical.SetIdentifierFields;
import org.apache.spark.sql.catalyst.plans.logical.SetTableProperties;
import org.apache.spark.sql.catalyst.plans.logical.SetWriteDistributionAndOrdering;
import org.apache.spark.sql.catalyst.plans.logical.UnsetTableProperties;
import scala.collection.immutable.Seq;

/** The commands that alter and drop tables, and create and drop views and schemas. */
final class DdlCommands {
  private DdlCommands() {}

  static void addTo(Commands commands) {
    commands.add(RenameTable.class, DdlCommands::rename);
    commands.add(DropTable.class, DdlCommands::dropTable);
    commands.add(CreateView.class, DdlCommands::createView);
    commands.add(DropView.class, DdlCommands::dropView);
    commands.add(CreateNamespace.class, DdlCommands::createSchema);
    commands.add(DropNamespace.class, DdlCommands::dropSchema);

    commands.add(AddColumns.class, DdlCommands::alter);
    commands.add(AlterColumns.class, DdlCommands::alter);
    commands.add(RenameColumn.class, DdlCommands::alter);
    commands.add(DropColumns.class, DdlCommands::alter);
    commands.add(CommentOnTable.class, DdlCommands::alter);
    commands.add(SetTableProperties.class, DdlCommands::alter);
    commands.add(UnsetTableProperties.class, DdlCommands::alter);

    commands.add(AddPartitionField.class, (alter, in) -> icebergAlter(alter.table(), in));
    commands.add(DropPartitionField.class, (alter, in) -> icebergAlter(alter.table(), in));
    commands.add(ReplacePartitionField.class, (alter, in) -> icebergAlter(alter.table(), in));
    commands.add(SetIdentifierFields.class, (alter, in) -> icebergAlter(alter.table(), in));
    commands.add(DropIdentifierFields.class, (alter, in) -> icebergAlter(alter.table(), in));
    commands.add(
        SetWriteDistributionAndOrdering.class, (alter, in) -> icebergAlter(alter.table(), in));
  }

  /** Iceberg's grammar has no expressions, only column names and constants. */
  private static Verb icebergAlter(Seq<String> table, StatementReader reader) {
    reader.found.target = NameChecks.table(table);
    return Verb.ALTER_TABLE;
  }

  private static <T extends LogicalPlan & AlterTableCommand> Verb alter(
      T alter, StatementReader reader) {
    reader.target(alter.table());
    // Every field but the first, which is the table.
    for (int field = 1; field < alter.productArity(); field++) {
      reader.visit(alter.productElement(field));
    }
    if (alter instanceof SetTableProperties set) {
      reader.found.properties.putAll(FromScala.map(set.properties()));
    } else if (alter instanceof UnsetTableProperties unset) {
      reader.found.removedProperties.addAll(FromScala.list(unset.propertyKeys()));
    }
    return Verb.ALTER_TABLE;
  }

  private static Verb rename(RenameTable rename, StatementReader reader) {
    if (rename.isView()) {
      throw Refusals.notAllowed("ALTER VIEW", "Create the view again and drop the old one.");
    }
    reader.target(rename.child());
    reader.found.renameTo = NameChecks.table(rename.newName());
    return Verb.RENAME_TABLE;
  }

  private static Verb dropTable(DropTable drop, StatementReader reader) {
    if (drop.purge()) {
      throw Refusals.notAllowed("PURGE", "Drop the table without it.");
    }
    reader.target(drop.child());
    reader.found.conditional = drop.ifExists();
    return Verb.DROP_TABLE;
  }

  private static Verb createView(CreateView create, StatementReader reader) {
    if (create.collation().isDefined()) {
      // Iceberg's parser would drop it before Junction's catalog could see it.
      throw Refusals.notAllowed(
          "DEFAULT COLLATION", "An Iceberg view cannot keep it. Use COLLATE in the view's query.");
    }
    reader.target(create.child());
    reader.found.conditional = create.allowExisting();
    reader.found.properties.putAll(FromScala.map(create.properties()));
    reader.visit(create.query());
    return create.replace() ? Verb.REPLACE_VIEW : Verb.CREATE_VIEW;
  }

  private static Verb dropView(DropView drop, StatementReader reader) {
    reader.target(drop.child());
    reader.found.conditional = drop.ifExists();
    return Verb.DROP_VIEW;
  }

  private static Verb createSchema(CreateNamespace create, StatementReader reader) {
    Map<String, String> properties = FromScala.map(create.properties());
    if (properties.keySet().stream().anyMatch("location"::equalsIgnoreCase)) {
      throw Refusals.notAllowed("LOCATION", TableDefinitions.LOCATION_ADVICE);
    }
    reader.found.target = StatementReader.namespace(create.name()).orElseThrow();
    reader.found.conditional = create.ifNotExists();
    reader.found.properties.putAll(properties);
    return Verb.CREATE_SCHEMA;
  }

  private static Verb dropSchema(DropNamespace drop, StatementReader reader) {
    reader.found.target = StatementReader.namespace(drop.namespace()).orElseThrow();
    reader.found.conditional = drop.ifExists();
    return drop.cascade() ? Verb.DROP_SCHEMA_CASCADE : Verb.DROP_SCHEMA;
  }
}
