package io.junction.sql.engine;

import io.junction.sql.facts.Verb;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.plans.logical.ColumnDefinition;
import org.apache.spark.sql.catalyst.plans.logical.CreateTable;
import org.apache.spark.sql.catalyst.plans.logical.CreateTableAsSelect;
import org.apache.spark.sql.catalyst.plans.logical.ReplaceTable;
import org.apache.spark.sql.catalyst.plans.logical.ReplaceTableAsSelect;
import org.apache.spark.sql.catalyst.plans.logical.TableSpecBase;
import org.apache.spark.sql.catalyst.plans.logical.UnresolvedTableSpec;
import org.apache.spark.sql.catalyst.plans.logical.V2CreateTablePlan;
import scala.collection.immutable.Seq;

/** The commands that create and replace tables. */
final class TableDefinitions {
  static final String LOCATION_ADVICE = "Junction decides where files are kept.";

  private TableDefinitions() {}

  static void addTo(Commands commands) {
    commands.add(CreateTable.class, TableDefinitions::create);
    commands.add(CreateTableAsSelect.class, TableDefinitions::createAsSelect);
    commands.add(ReplaceTable.class, TableDefinitions::replace);
    commands.add(ReplaceTableAsSelect.class, TableDefinitions::replaceAsSelect);
  }

  private static Verb create(CreateTable create, StatementReader reader) {
    reader.found.conditional = create.ignoreIfExists();
    columns(create.columns(), reader);
    define(create, create.tableSpec(), create.columns().isEmpty(), reader);
    return Verb.CREATE_TABLE;
  }

  private static Verb createAsSelect(CreateTableAsSelect create, StatementReader reader) {
    reader.found.conditional = create.ignoreIfExists();
    define(create, create.tableSpec(), false, reader);
    reader.visit(create.query());
    return Verb.CREATE_TABLE_AS_SELECT;
  }

  private static Verb replace(ReplaceTable replace, StatementReader reader) {
    if (replace.columns().isEmpty()) {
      throw Refusals.notAllowed("A replacement without columns", "List them, or add AS SELECT.");
    }
    reader.found.conditional = replace.orCreate();
    columns(replace.columns(), reader);
    define(replace, replace.tableSpec(), false, reader);
    return Verb.REPLACE_TABLE;
  }

  private static Verb replaceAsSelect(ReplaceTableAsSelect replace, StatementReader reader) {
    reader.found.conditional = replace.orCreate();
    define(replace, replace.tableSpec(), false, reader);
    reader.visit(replace.query());
    return Verb.REPLACE_TABLE_AS_SELECT;
  }

  private static void columns(Seq<ColumnDefinition> columns, StatementReader reader) {
    for (ColumnDefinition column : FromScala.list(columns)) {
      // The plan keeps a generation expression as text, where the walk cannot see into it.
      if (column.generationExpression().isDefined() || column.identityColumnSpec().isDefined()) {
        throw Refusals.notAllowed("A generated column", "Iceberg has none; write the values.");
      }
    }
    reader.visit(columns);
  }

  private static void define(
      V2CreateTablePlan table, TableSpecBase spec, boolean mayCopy, StatementReader reader) {
    FactsBuilder found = reader.found;
    reader.target(table.name());
    reader.visit(table.partitioning(), spec);
    tableSpec((UnresolvedTableSpec) spec, found);
    String like = found.properties.remove(LikeClause.OPTION);
    if (like != null && !(mayCopy && table.partitioning().isEmpty())) {
      throw Refusals.notAllowed(
          "LIKE with columns, partitioning or a query", "Create the copy, then alter or fill it.");
    } else if (like != null) {
      found.described.add(LikeClause.source(like));
    }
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
}
