package io.junction.governed;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import io.junction.client.JunctionClient;
import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.contract.State;
import io.junction.contract.Statement;
import io.junction.contract.StatementRequest;
import io.junction.contract.Tenancy;
import io.junction.contract.Text;
import io.junction.lab.Inspector;
import io.junction.lab.Lake;
import io.junction.lab.SystemTest;
import java.util.ArrayList;
import java.util.List;
import org.assertj.core.api.AbstractStringAssert;
import org.assertj.core.api.ListAssert;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.AfterEach;

/** Checks that let a test go on after a miss, so that one run of the stack shows every miss. */
@SystemTest
@SuppressWarnings("NullAway.Init")
abstract class Governed {
  Lake lake;

  final SoftAssertions soft = new SoftAssertions();

  @AfterEach
  void reportTheMisses() {
    soft.assertAll();
  }

  void runs(String... statements) {
    runs(lake.client(), statements);
  }

  void runs(JunctionClient client, String... statements) {
    for (String sql : statements) {
      soft.check(() -> succeeded(client, StatementRequest.of(sql)));
    }
  }

  ListAssert<String> answer(String sql) {
    return answer(lake.client(), StatementRequest.of(sql));
  }

  ListAssert<String> answer(JunctionClient client, String sql) {
    return answer(client, StatementRequest.of(sql));
  }

  /** The rows that Junction answers, as in {@code 1|ana|null}. */
  ListAssert<String> answer(JunctionClient client, StatementRequest request) {
    List<String> rows = new ArrayList<>();
    soft.check(
        () -> client.rows(succeeded(client, request)).map(Governed::text).forEach(rows::add));
    return soft.assertThat(rows).as("%s", request.sql());
  }

  /** The whole answer as one text. */
  AbstractStringAssert<?> text(String sql) {
    List<String> rows = new ArrayList<>();
    soft.check(() -> rows.addAll(lake.query(sql)));
    return soft.assertThat(String.join("\n", rows)).as("%s", sql);
  }

  /** The table's rows, read behind Junction's back. */
  ListAssert<String> stored(String table) {
    return soft.assertThat(lake.rows(table)).as("rows of %s", table);
  }

  AbstractStringAssert<?> refused(ErrorCode code, String sql) {
    return refused(code, lake.client(), sql);
  }

  AbstractStringAssert<?> refused(ErrorCode code, JunctionClient client, String sql) {
    return refused(code, Text.shorten(sql, 200), () -> client.run(sql));
  }

  /** Requires a refusal with this code, and gives its detail to check further. */
  AbstractStringAssert<?> refused(ErrorCode code, String what, Runnable call) {
    try {
      call.run();
      soft.fail("Not refused: %s", what);
      return soft.assertThat("");
    } catch (JunctionException e) {
      soft.assertThat(e.code()).as("%s: %s", what, e.detail()).isEqualTo(code);
      return soft.assertThat(e.detail()).as("%s", what);
    }
  }

  /** Requires that the statement runs and fails, and gives its message to check further. */
  AbstractStringAssert<?> fails(String sql) {
    Statement statement = lake.sql(sql);
    soft.assertThat(statement.state()).as("%s", sql).isEqualTo(State.FAILED);
    return soft.assertThat(String.valueOf(statement.error())).as("%s", sql);
  }

  void grant(String principal, String privilege, String on) {
    lake.client().access().grant(new Tenancy.Grant(principal, privilege, null, on));
  }

  JunctionClient as(String user) {
    return lake.client().asUser(user);
  }

  /** Everything that a refused request must leave alone. */
  List<Object> world() {
    Inspector inspector = lake.inspector();
    return List.of(inspector.datasets(), inspector.files(), inspector.upstreamTables());
  }

  static Statement succeeded(JunctionClient client, StatementRequest request) {
    try {
      Statement statement = client.run(request, null);
      if (statement.state() != State.SUCCEEDED) {
        throw new AssertionError(Text.shorten(request.sql(), 500) + ": " + statement.error());
      }
      return statement;
    } catch (JunctionException e) {
      throw new AssertionError(Text.shorten(request.sql(), 500) + ": " + e.getMessage(), e);
    }
  }

  private static String text(List<JsonNode> row) {
    return row.stream()
        .map(cell -> cell.isContainerNode() ? cell.toString() : cell.asText())
        .collect(joining("|"));
  }
}
