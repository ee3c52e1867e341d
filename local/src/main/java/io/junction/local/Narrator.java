package io.junction.local;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import io.junction.client.HistoryFilter;
import io.junction.client.JunctionClient;
import io.junction.contract.AffectedRows;
import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.contract.Outcome;
import io.junction.contract.Statement;
import io.junction.contract.StatementRequest;
import io.junction.contract.Task;
import io.junction.contract.Text;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Runs the demo's statements, shows them with their answers, and ends it at a wrong one. */
final class Narrator {
  private final JunctionClient client;
  private final PrintStream out;
  private int chapters;
  private int checks;

  Narrator(JunctionClient client, PrintStream out) {
    this.client = client;
    this.out = out;
  }

  void chapter(String title) {
    out.printf("%n%d. %s%n", ++chapters, title);
  }

  Statement send(String sql, @Nullable String key) {
    return send(StatementRequest.of(sql), key);
  }

  Statement send(StatementRequest request, @Nullable String key) {
    Long cap = request.maxAffectedRows();
    out.println(
        (request.task() == null || request.task() instanceof Task.Script ? "   sql> " : "   api> ")
            + request.sql().strip().replace("\n", "\n        ")
            + request.parameters().named().entrySet().stream()
                .map(named -> "  -- " + named.getKey() + " " + named.getValue().value())
                .collect(joining())
            + (request.transaction() == null ? "" : "  -- in " + request.transaction())
            + (key == null ? "" : "  -- key " + key)
            + (request.dryRun() ? "  -- dry run" : "")
            + (cap == null ? "" : "  -- max_affected_rows " + cap));
    Statement answer = client.run(request, key);
    out.println("        " + describe(answer));
    return answer;
  }

  Statement commit(String sql, @Nullable String key) {
    Statement answer = send(sql, key);
    require(answer.outcome() == Outcome.COMMITTED, "the write is committed");
    return answer;
  }

  void begin(String name) {
    out.println("   api> BEGIN " + name);
    out.println("        " + describe(client.transactions().begin(name)));
  }

  void publish(String name) {
    out.println("   api> COMMIT " + name);
    Statement answer = client.transactions().commit(name);
    out.println("        " + describe(answer));
    require(answer.outcome() == Outcome.COMMITTED, "the transaction is committed");
  }

  /** The rows of a query, each as its values with spaces between. */
  List<String> rows(StatementRequest query) {
    return client
        .rows(client.run(query, null))
        .map(row -> row.stream().map(JsonNode::asText).collect(joining(" ")))
        .toList();
  }

  boolean exists(String table) {
    try {
      rows(StatementRequest.of("SELECT * FROM " + table));
      return true;
    } catch (JunctionException e) {
      if (e.code() == ErrorCode.UNRESOLVED_TABLE) {
        return false;
      }
      throw e;
    }
  }

  /** Reads a table and requires exactly these rows, in the order of its first column. */
  void expect(String table, String... wanted) {
    List<String> found = rows(StatementRequest.of("SELECT * FROM " + table + " ORDER BY 1"));
    require(
        found.equals(List.of(wanted)), table + " holds " + List.of(wanted) + "; it holds " + found);
    check(true, table + " holds " + (found.isEmpty() ? "no rows" : String.join(" | ", found)));
  }

  void check(boolean holds, String assertion) {
    require(holds, assertion);
    checks++;
    out.println("    ok  " + assertion);
  }

  /** Shows the ledger, oldest entry first. */
  List<Statement> ledger() {
    List<Statement> entries = new ArrayList<>(client.history(HistoryFilter.ALL).toList());
    Collections.reverse(entries);
    for (Statement entry : entries) {
      out.printf(
          "        %s  %-9s  %-22s  %s%n",
          entry.id(), requireNonNull(entry.outcome()).code(), entry.verb(), tables(entry));
    }
    return entries;
  }

  void finish() {
    out.printf(
        "%nAll %d checks passed. `./junction up` starts a stack that keeps its data.%n", checks);
  }

  private static String tables(Statement entry) {
    List<Statement.Table> tables = entry.tables();
    return tables == null
        ? String.valueOf(entry.table())
        : tables.stream().map(Statement.Table::table).collect(joining(", "));
  }

  private static void require(boolean holds, String assertion) {
    if (!holds) {
      throw new StackException("The demo failed. It expected that " + assertion + ".");
    }
  }

  private static String describe(Statement answer) {
    StringBuilder line = new StringBuilder(requireNonNull(answer.outcome()).code());
    AffectedRows rows = answer.affectedRows();
    if (rows != null && answer.error() == null) {
      line.append(", rows +%d ~%d -%d".formatted(rows.inserted(), rows.updated(), rows.deleted()));
    }
    if (answer.snapshotId() != null) {
      line.append(", snapshot ").append(answer.snapshotId());
    }
    if (answer.replayed()) {
      line.append(", replayed");
    }
    if (answer.error() != null) {
      line.append(": ").append(Text.shorten(Text.oneLine(answer.error().message()), 120));
    }
    return line.toString();
  }
}
