package io.junction.cli;

import static java.util.Objects.requireNonNullElse;

import io.junction.client.HistoryFilter;
import io.junction.contract.AffectedRows;
import io.junction.contract.Outcome;
import io.junction.contract.Statement;
import io.junction.contract.Text;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "history", description = "List writes from the ledger, newest first.")
final class HistoryCommand extends ClientCommand {
  @Option(names = "--table", paramLabel = "NAME", description = "Only writes to this table.")
  @Nullable String table;

  @Option(
      names = "--principal",
      paramLabel = "NAME",
      description = "Only writes by this user or service.")
  @Nullable String principal;

  @Option(
      names = "--outcome",
      paramLabel = "OUTCOME",
      description = "Only open, committed, no_op or aborted.")
  @Nullable Outcome outcome;

  @Option(
      names = "--key",
      paramLabel = "KEY",
      description = "Only writes with this idempotency key.")
  @Nullable String key;

  @Option(
      names = "--snapshot",
      paramLabel = "ID",
      description = "Only the write that made this snapshot.")
  @Nullable Long snapshotId;

  @Option(
      names = "--workspace",
      paramLabel = "NAME",
      description = "Another workspace's writes. Admin.")
  @Nullable String workspace;

  @Mixin Limit limit;

  @Override
  int run() {
    HistoryFilter filter =
        new HistoryFilter(
            table, principal, outcome, key, workspace, orUsageError(limit::max), snapshotId);
    Stream<Statement> entries = (workspace == null ? client() : admin()).history(filter);
    if (json()) {
      out().jsonPage("statements", entries);
    } else {
      TextTable list =
          new TextTable(
              out(), "id", "created", "principal", "verb", "table", "outcome", "rows", "sql");
      out().whileOpen(entries).forEachOrdered(entry -> addRow(list, entry));
      list.finishOr("No writes found.");
      limit.mention(out(), list.rows());
    }
    return Exit.SUCCESS;
  }

  private static void addRow(TextTable list, Statement s) {
    String outcome = s.dryRun() ? "dry run" : Output.words(s.outcome());
    list.row(
        s.id(),
        s.createdAt(),
        s.principal(),
        s.verb(),
        StatementView.tables(s),
        outcome,
        rows(s),
        sqlOf(s));
  }

  /** Its start, on one line. */
  static String sqlOf(Statement s) {
    return Text.shorten(requireNonNullElse(s.sql(), "").strip().replaceAll("\\s+", " "), 60);
  }

  /** Inserted, updated and deleted rows. */
  private static String rows(Statement entry) {
    AffectedRows rows = entry.affectedRows();
    return rows == null || entry.outcome() == Outcome.ABORTED
        ? ""
        : "+" + rows.inserted() + " ~" + rows.updated() + " -" + rows.deleted();
  }
}
