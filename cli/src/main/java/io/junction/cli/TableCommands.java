package io.junction.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.junction.client.TablesApi;
import io.junction.contract.Decoding;
import io.junction.contract.Origin;
import io.junction.contract.RowPage;
import io.junction.contract.RowsRequest;
import io.junction.contract.TableDescriptor;
import io.junction.contract.Tenancy;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "table",
    description = "Describe a table, read its rows, or change its labels.",
    subcommands = {TableCommands.Show.class, TableCommands.Rows.class, TableCommands.Change.class})
final class TableCommands {
  @Command(
      name = "show",
      description = "Show a table's schema, key, labels, health and provenance.")
  static final class Show extends ClientCommand {
    @CommandLine.Parameters(paramLabel = "TABLE", description = "Its name.")
    String name;

    @Option(names = "--all", description = "List all its writes, not only the newest.")
    boolean all;

    @Override
    int run() {
      TablesApi tables = client().tables();
      TableDescriptor table = tables.describe(name);
      return show(
          all ? table.withAllWrites(tables.writes(table).toList()) : table,
          shown -> TableView.describe(out(), shown));
    }
  }

  @Command(name = "rows", description = "Print a page of a table's rows, or stream them all.")
  static final class Rows extends ClientCommand {
    @CommandLine.Parameters(paramLabel = "TABLE", description = "Its name.")
    String name;

    @Option(
        names = "--order",
        split = ",",
        paramLabel = "COLUMN",
        description = "Sort by these first; -COLUMN descends. Default: the key.")
    List<String> order = new ArrayList<>();

    @Option(names = "--snapshot", paramLabel = "ID", description = "Default: the current one.")
    @Nullable Long snapshot;

    @Option(names = "--offset", paramLabel = "N", description = "Skip N rows.")
    long offset;

    @Option(
        names = "--limit",
        paramLabel = "N",
        description = "At most N rows. Default: 1,000, or all of a stream.")
    @Nullable Long limit;

    @Option(names = "--stream", description = "Print JSON Lines, which load takes.")
    boolean stream;

    @Mixin TransactionOption transaction;

    @Override
    int run() {
      RowsRequest request = new RowsRequest(order, snapshot, offset, limit, transaction.idOrName);
      return stream ? stream(request) : show(client().tables().rows(name, request), this::page);
    }

    private void page(RowPage page) {
      ResultView.table(out(), page.columns(), page.rows().stream());
      if (page.next() != null) {
        long next = page.offset() + page.rows().size();
        out().line("There are more: add --snapshot " + page.snapshotId() + " --offset " + next);
      }
    }

    private int stream(RowsRequest request) {
      try (BufferedReader lines =
          new BufferedReader(Decoding.text(client().tables().stream(name, request), UTF_8))) {
        out().whileOpen(lines.lines()).forEachOrdered(out()::line);
        return Exit.SUCCESS;
      } catch (IOException | UncheckedIOException e) {
        throw new UncheckedIOException(
            new IOException("The rows were cut short. Read them again.", e));
      }
    }
  }

  @Command(
      name = "set",
      description = "Change a table's settings and labels. An empty value clears one.")
  static final class Change extends ClientCommand {
    @CommandLine.Parameters(paramLabel = "TABLE", description = "Its name.")
    String name;

    @Option(
        names = "--read-only",
        negatable = true,
        description = "Refuse writes, or allow them again.")
    @Nullable Boolean readOnly;

    @Option(names = "--tags", split = ",", paramLabel = "TAG", description = "Replace its tags.")
    @Nullable List<String> tags;

    @Option(names = "--classification", paramLabel = "TEXT", description = "Such as confidential.")
    @Nullable String classification;

    @Option(
        names = "--retention",
        paramLabel = "TIME|workspace",
        description = "How long its past is kept, such as 7d. Owner.")
    @Nullable String retention;

    @Option(
        names = "--maintenance",
        paramLabel = "on|off|workspace",
        description = "Whether the schedule looks after it. Owner.")
    @Nullable String maintenance;

    @Mixin OriginOptions origin;

    @Override
    int run() {
      Origin ids = origin.ids().equals(Origin.NONE) ? null : origin.ids();
      if (Stream.of(readOnly, tags, classification, ids, retention, maintenance)
          .allMatch(Objects::isNull)) {
        throw usage(
            "Give --read-only or --no-read-only, --retention, --maintenance, or a label to change.");
      }
      List<String> named =
          tags == null
              ? null
              : tags.stream().map(String::strip).filter(tag -> !tag.isEmpty()).toList();
      var change =
          orUsageError(
              () ->
                  new Tenancy.TableChange(
                      readOnly,
                      named,
                      classification,
                      ids,
                      UpkeepOptions.retention(retention, "workspace"),
                      UpkeepOptions.maintenance(maintenance, true)));
      return show(
          client().tables().change(name, change), now -> TableView.labels(out(), name, now));
    }
  }
}
