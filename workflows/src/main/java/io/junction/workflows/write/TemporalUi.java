package io.junction.workflows.write;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.junction.contract.Outcome;
import io.junction.contract.Statement;
import io.junction.contract.StatementError;
import io.junction.contract.Text;
import io.junction.protocol.WorkflowIds;
import io.junction.temporal.SearchKeys;
import io.junction.workflows.Failures;
import io.temporal.common.SearchAttributeKey;
import io.temporal.common.SearchAttributeUpdate;
import io.temporal.workflow.Workflow;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** What an operator sees of a write in the Temporal UI. */
final class TemporalUi {
  private TemporalUi() {}

  /** The UI reads details as Markdown, so they stand in a code block. */
  static void step(String what) {
    step(what, List.of());
  }

  static void step(String what, List<String> more) {
    Workflow.setCurrentDetails(
        Stream.concat(Stream.of(what), more.stream())
            .map(line -> "    " + Text.oneLine(line))
            .collect(joining("\n")));
  }

  /** A summary is Markdown too, so the table's name stands as code. Names have no backtick. */
  static String nameOf(int number, Statement statement) {
    return "Statement "
        + number
        + ": "
        + statement.verb()
        + (statement.table() == null ? "" : " `" + Text.shorten(statement.table(), 80) + "`");
  }

  /** A line for each statement, of which the last has this number. */
  static List<String> list(int last, List<Statement.Part> statements) {
    List<String> lines = new ArrayList<>();
    for (Statement.Part part : statements) {
      int number = last - statements.size() + lines.size() + 1;
      lines.add(
          "%s. %s %s: %s, workflow %s"
              .formatted(
                  number,
                  part.verb(),
                  requireNonNullElse(part.table(), ""),
                  part.state().code(),
                  WorkflowIds.of(part.id())));
    }
    return lines;
  }

  static void opened(Statement entry) {
    Workflow.upsertTypedSearchAttributes(
        keyword(SearchKeys.WORKSPACE, entry.workspace()),
        keyword(SearchKeys.PRINCIPAL, entry.principal()),
        keyword(
            SearchKeys.TABLE,
            requireNonNullElse(entry.table(), requireNonNullElse(entry.name(), ""))),
        keyword(SearchKeys.VERB, entry.verb()),
        keyword(SearchKeys.OUTCOME, Outcome.OPEN.code()));
  }

  static Statement replayOf(Statement winner) {
    step("Nothing ran: operation " + winner.id() + " holds this key.");
    Workflow.upsertTypedSearchAttributes(keyword(SearchKeys.OUTCOME, "replayed"));
    return winner.asReplay();
  }

  /** Ends the workflow as completed if the write succeeded, else as failed with its error. */
  static Statement ended(Statement entry) {
    String outcome = entry.proof() == null ? "staged" : requireNonNull(entry.outcome()).code();
    String why =
        entry.proof() == null
            ? "It is staged in transaction " + entry.transaction() + "."
            : entry.proof().detail();
    String table = entry.table() == null ? "" : " " + entry.table();
    step(entry.verb() + table + ": " + outcome + ". " + why);
    Workflow.upsertTypedSearchAttributes(keyword(SearchKeys.OUTCOME, outcome));
    StatementError error = entry.error();
    if (error == null) {
      return entry;
    }
    throw Failures.ended(entry, error);
  }

  private static SearchAttributeUpdate<String> keyword(
      SearchAttributeKey<String> key, String value) {
    return key.valueSet(Text.shorten(value, SearchKeys.MAX_LENGTH));
  }
}
