package io.junction.workflows.write;

import static java.util.Objects.requireNonNull;

import io.junction.contract.Outcome;
import io.junction.contract.Proof;
import io.junction.contract.Statement;
import io.junction.contract.StatementError;
import io.junction.contract.Text;
import io.junction.temporal.SearchKeys;
import io.junction.workflows.Failures;
import io.temporal.common.SearchAttributeKey;
import io.temporal.common.SearchAttributeUpdate;
import io.temporal.workflow.Workflow;

/** What an operator sees of a write in the Temporal UI. */
final class TemporalUi {
  private TemporalUi() {}

  /** The UI reads details as Markdown, so they stand in a code block. */
  static void step(String what) {
    Workflow.setCurrentDetails("    " + Text.oneLine(what));
  }

  static void opened(Statement entry) {
    Workflow.upsertTypedSearchAttributes(
        keyword(SearchKeys.WORKSPACE, entry.workspace()),
        keyword(SearchKeys.PRINCIPAL, entry.principal()),
        keyword(SearchKeys.TABLE, String.valueOf(entry.table())),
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
    String outcome = requireNonNull(entry.outcome()).code();
    Proof proof = requireNonNull(entry.proof());
    step(entry.verb() + " " + entry.table() + ": " + outcome + ". " + proof.detail());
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
