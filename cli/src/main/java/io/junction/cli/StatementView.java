package io.junction.cli;

import io.junction.contract.AffectedRows;
import io.junction.contract.Outcome;
import io.junction.contract.Proof;
import io.junction.contract.Statement;
import io.junction.contract.StatementError;
import java.util.StringJoiner;

/** A statement in words. */
final class StatementView {
  private StatementView() {}

  /** The outcome, with its error or its counts. */
  static void brief(Output out, Statement statement) {
    out.line(headline(statement));
    StatementError error = statement.error();
    if (error != null) {
      String sqlstate = error.sqlstate() == null ? "" : " (SQLSTATE " + error.sqlstate() + ")";
      out.field("error", error.code().code() + sqlstate);
      out.field("message", error.message());
    }
    out.field("waiting", statement.waiting() == null ? null : statement.waiting().detail());
    out.field("table", statement.table());
    out.field("snapshot", statement.snapshotId());
    out.field("statement", statement.id());
    out.field("undoes", statement.undoes());
    out.field("undone by", statement.undoneBy());
    if (statement.replayed()) {
      out.field("replayed", "an earlier request had this key, so nothing ran again");
    }
    statement.warnings().forEach(warning -> out.field("warning", warning));
  }

  /** The whole ledger entry. */
  static void full(Output out, Statement statement) {
    brief(out, statement);
    out.field("principal", statement.principal());
    out.field("workspace", statement.workspace());
    out.field("key", statement.key());
    out.field("writer", statement.writer());
    out.field("engine", statement.engine());
    out.field("created", statement.createdAt());
    out.field("closed", statement.closedAt());
    out.field("attempts", statement.attempts());
    Proof proof = statement.proof();
    out.field("proof", proof == null ? null : proof.kind().code() + ": " + proof.detail());
    out.field("workflow", statement.workflowId());
    out.field("sql", statement.sql());
  }

  private static String headline(Statement statement) {
    String unchanged = statement.outcome() == Outcome.ABORTED ? ", and nothing was written" : "";
    return statement.verb()
        + switch (statement.state()) {
          case RUNNING -> " is running (step " + Output.words(statement.step()) + ")";
          case FAILED -> " failed" + unchanged;
          case CANCELLED -> " was cancelled" + unchanged;
          case SUCCEEDED -> success(statement);
          case UNRECOGNIZED -> " is in a state that only a newer client knows";
        };
  }

  private static String success(Statement statement) {
    if (statement.dryRun()) {
      AffectedRows would = statement.affectedRows();
      return " was a dry run, and nothing was written. Run for real: "
          + (would == null ? "its rows cannot be counted" : changes(would));
    }
    if (statement.outcome() != Outcome.COMMITTED) {
      return statement.outcome() == Outcome.NO_OP ? " succeeded and changed nothing" : " succeeded";
    }
    AffectedRows rows = statement.affectedRows();
    return rows == null ? " committed" : " committed: " + changes(rows);
  }

  private static String changes(AffectedRows rows) {
    StringJoiner parts = new StringJoiner(", ").setEmptyValue("no rows changed");
    if (rows.inserted() > 0) {
      parts.add(Output.count(rows.inserted(), "row") + " inserted");
    }
    if (rows.updated() > 0) {
      parts.add(Output.count(rows.updated(), "row") + " updated");
    }
    if (rows.deleted() > 0) {
      parts.add(Output.count(rows.deleted(), "row") + " deleted");
    }
    return parts.toString();
  }
}
