package io.junction.cli;

import static java.util.Objects.requireNonNullElse;

import io.junction.contract.AffectedRows;
import io.junction.contract.Outcome;
import io.junction.contract.Proof;
import io.junction.contract.State;
import io.junction.contract.Statement;
import io.junction.contract.StatementError;
import java.util.List;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** A statement in words. */
final class StatementView {
  private static final int BRIEF_STATEMENTS = 20;

  private StatementView() {}

  /** The outcome, with its error or its counts. */
  static void brief(Output out, Statement statement) {
    summary(out, statement, BRIEF_STATEMENTS);
  }

  /** Its table, or those of a transaction, for a cell of a list. */
  static String tables(Statement statement) {
    List<Statement.Table> tables = requireNonNullElse(statement.tables(), List.of());
    if (tables.isEmpty()) {
      return Output.words(statement.table());
    }
    return tables.get(0).table()
        + (tables.size() == 1 ? "" : " and " + (tables.size() - 1) + " more");
  }

  private static void summary(Output out, Statement statement, int maxStatements) {
    out.line(headline(statement));
    StatementError error = statement.error();
    if (error != null) {
      String sqlstate = error.sqlstate() == null ? "" : " (SQLSTATE " + error.sqlstate() + ")";
      out.field("error", error.code().code() + sqlstate);
      out.field("message", error.message());
    }
    out.field("waiting", statement.waiting() == null ? null : statement.waiting().detail());
    out.field("name", statement.name());
    if (statement.tables() == null) {
      out.field("table", statement.table());
      out.field("snapshot", statement.snapshotId());
    } else {
      statement.tables().forEach(table -> out.field("table", describe(table)));
    }
    parts(out, requireNonNullElse(statement.statements(), List.of()), maxStatements);
    if (statement.maintenance() != null) {
      statement.maintenance().forEach(report -> UpkeepView.report(out, report));
    }
    if (statement.receipt() != null) {
      UpkeepView.receipt(out, statement.receipt());
    }
    out.field("statement", statement.id());
    out.field("transaction", statement.transaction());
    out.field("undoes", statement.undoes());
    out.field("undone by", statement.undoneBy());
    if (statement.replayed()) {
      out.field("replayed", "an earlier request had this key, so nothing ran again");
    }
    statement.warnings().forEach(warning -> out.field("warning", warning));
  }

  /** The whole ledger entry. */
  static void full(Output out, Statement statement) {
    summary(out, statement, Integer.MAX_VALUE);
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

  /** Lists the last ones, since a script stops at the one that fails. */
  private static void parts(Output out, List<Statement.Part> parts, int max) {
    int skipped = Math.max(0, parts.size() - max);
    if (skipped > 0) {
      out.field("…", "status lists the first " + Output.count(skipped, "statement"));
    }
    for (int i = skipped; i < parts.size(); i++) {
      out.field((i + 1) + ".", describe(parts.get(i)));
    }
  }

  private static String describe(Statement.Part part) {
    String what = part.verb() + (part.table() == null ? "" : " " + part.table());
    if (part.state() != State.SUCCEEDED) {
      return what + ": " + part.state().code();
    }
    return what + counts(part.affectedRows());
  }

  private static String describe(Statement.Table table) {
    String snapshot = table.snapshotId() == null ? "" : " (snapshot " + table.snapshotId() + ")";
    return table.table() + counts(table.affectedRows()) + snapshot;
  }

  private static String headline(Statement statement) {
    // The steps of a maintain or an erase that had finished stay.
    boolean inSteps = Statement.MAINTAIN.equals(statement.verb()) || statement.receipt() != null;
    String unchanged =
        statement.outcome() == Outcome.ABORTED && !inSteps ? ", and nothing was written" : "";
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
    if (statement.dryRun() && statement.receipt() != null) {
      return " was a preview, and nothing was changed. Add --apply to erase:";
    } else if (statement.dryRun() && statement.maintenance() != null) {
      return " was a dry run, and nothing was changed";
    } else if (statement.dryRun()) {
      AffectedRows would = statement.affectedRows();
      return " was a dry run, and nothing was written. Run for real: "
          + (would == null ? "its rows cannot be counted" : changes(would));
    }
    String counts = counts(statement.affectedRows());
    if (statement.outcome() == Outcome.COMMITTED) {
      return " committed" + counts;
    } else if (statement.outcome() == Outcome.OPEN) {
      return " succeeded, and lands if its transaction commits" + counts;
    }
    return statement.outcome() == Outcome.NO_OP ? " succeeded and changed nothing" : " succeeded";
  }

  private static String counts(@Nullable AffectedRows rows) {
    return rows == null ? "" : ": " + changes(rows);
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
