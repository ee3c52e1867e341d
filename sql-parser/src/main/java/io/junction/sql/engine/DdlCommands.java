package io.junction.sql.engine;

import io.junction.sql.facts.Verb;
import java.util.Map;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.plans.logical.AddColumns;
import org.apache.spark.sql.catalyst.plans.logical.AddPartitionField;
import org.apache.spark.sql.catalyst.plans.logical.AlterColumns;
import org.apache.spark.sql.catalyst.plans.logical.AlterTableCommand;
import org.apache.spark.sql.catalyst.plans.logical.ColumnDefinition;
import org.apache.spark.sql.catalyst.plans.logical.CommentOnTable;
import org.apache.spark.sql.catalyst.plans.logical.CreateNamespace;
import org.apache.spark.sql.catalyst.plans.logical.CreateTable;
import org.apache.spark.sql.catalyst.plans.logical.CreateTableAsSelect;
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
import org.apache.spark.sql.catalyst.plans.logical.UnresolvedTableSpec;
import org.apache.spark.sql.catalyst.plans.logical.UnsetTableProperties;
import scala.collection.immutable.Seq;

/** The commands that create, alter and drop tables, views and schemas. */
final class DdlCommands {
  private static final String LOCATION_ADVICE = "Junction decides where files are kept.";

  private DdlCommands() {}

  static void addTo(Commands commands) {
    commands.add(CreateTable.class, DdlCommands::createTable);
    commands.add(CreateTableAsSelect.class, DdlCommands::createTableAsSelect);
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

  private static Verb createTable(CreateTable create, StatementReader reader) {
    reader.target(create.name());
    reader.found.conditional = create.ignoreIfExists();
    for (ColumnDefinition column : FromScala.list(create.columns())) {
      // The plan keeps a generation expression as text, where the walk cannot see into it.
      if (column.generationExpression().isDefined() || column.identityColumnSpec().isDefined()) {
        throw Refusals.notAllowed("A generated column", "Iceberg has none; write the values.");
      }
    }
    reader.visit(create.columns(), create.partitioning(), create.tableSpec());
    tableSpec((UnresolvedTableSpec) create.tableSpec(), reader.found);
    return Verb.CREATE_TABLE;
  }

  private static Verb createTableAsSelect(CreateTableAsSelect create, StatementReader reader) {
    reader.target(create.name());
    reader.found.conditional = create.ignoreIfExists();
    reader.visit(create.partitioning(), create.tableSpec());
    tableSpec((UnresolvedTableSpec) create.tableSpec(), reader.found);
    reader.visit(create.query());
    return Verb.CREATE_TABLE_AS_SELECT;
  }

  private static void tableSpec(UnresolvedTableSpec spec, FactsBuilder found) {
    if (spec.location().isDefined() || spec.external()) {
      throw Refusals.notAllowed("LOCATION, a path option or EXTERNAL", LOCATION_ADVICE);
    }
    if (spec.serde().isDefined()
        || (spec.provider().isDefined() && !spec.provider().get().equalsIgnoreCase("iceberg"))) {
      throw Refusals.notAllowed(
          "A table format other than Iceberg", "Write USING iceberg, or name no format.");
    }
    found.properties.putAll(FromScala.map(spec.properties()));
    for (var option : FromScala.list(spec.optionExpression().options())) {
      String key = option._1();
      if (!(option._2() instanceof Literal value) || value.value() == null) {
        throw Refusals.notAllowed(
            "A computed value for the option " + Refusals.quote(key), "Write it as a string.");
      }
      // The gate checks one value for each key, and would miss the other.
      if (found.properties.put(key, value.value().toString()) != null) {
        throw Refusals.notAllowed(
            Refusals.quote(key) + " as both an option and a property", "Set it once.");
      }
    }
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
      throw Refusals.notAllowed("LOCATION", LOCATION_ADVICE);
    }
    reader.found.target = StatementReader.namespace(create.name()).orElseThrow();
    reader.found.conditional = create.ifNotExists();
    reader.found.properties.putAll(properties);
    return Verb.CREATE_SCHEMA;
  }

  private static Verb dropSchema(DropNamespace drop, StatementReader reader) {
    if (drop.cascade()) {
      throw Refusals.notAllowed("CASCADE", "Drop the schema's tables and views first.");
    }
    reader.found.target = StatementReader.namespace(drop.namespace()).orElseThrow();
    reader.found.conditional = drop.ifExists();
    return Verb.DROP_SCHEMA;
  }
}
