package io.junction.cli;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.junction.contract.QueryResult;
import io.junction.contract.SchemaList;
import io.junction.contract.TableFilter;
import io.junction.contract.TablePage;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The commands that list what the caller may see of the catalog. */
final class ListingCommands {
  private ListingCommands() {}

  @Command(name = "schemas", description = "List the schemas.")
  static final class Schemas extends ClientCommand {
    @Mixin TransactionOption transaction;

    @Override
    int run() {
      return show(new SchemaList(client().catalog().schemas(transaction.idOrName)), this::print);
    }

    private void print(SchemaList found) {
      TextTable list = new TextTable(out(), "schema", "default");
      found.schemas().forEach(schema -> list.row(schema.name(), schema.isDefault() ? "yes" : ""));
      list.finishOr("No schemas found.");
    }
  }

  @Command(name = "tables", description = "List the tables and views.")
  static final class Tables extends ClientCommand {
    @Option(names = "--schema", paramLabel = "NAME", description = "Only those in this schema.")
    @Nullable String schema;

    @Option(
        names = "--search",
        paramLabel = "TEXT",
        description = "Only those whose name holds this; with a dot, whose full name does.")
    @Nullable String search;

    @Option(names = "--columns", description = "Show their columns too.")
    boolean columns;

    @Mixin TransactionOption transaction;

    @Override
    int run() {
      Stream<TablePage.Entry> tables =
          client().catalog().tables(new TableFilter(schema, search, transaction.idOrName, columns));
      if (json()) {
        out().jsonPage("tables", tables);
      } else if (columns) {
        TextTable list = new TextTable(out(), "name", "type", "columns");
        out().whileOpen(tables).forEachOrdered(t -> list.row(t.name(), t.type(), columnsOf(t)));
        list.finishOr("No tables found.");
      } else {
        TextTable list = new TextTable(out(), "name", "type");
        out().whileOpen(tables).forEachOrdered(t -> list.row(t.name(), t.type()));
        list.finishOr("No tables found.");
      }
      return Exit.SUCCESS;
    }

    private static String columnsOf(TablePage.Entry table) {
      List<QueryResult.Column> known = requireNonNullElse(table.columns(), List.of());
      return known.stream().map(c -> c.name() + " " + c.type()).collect(joining(", "));
    }
  }
}
