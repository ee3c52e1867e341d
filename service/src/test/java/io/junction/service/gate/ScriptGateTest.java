package io.junction.service.gate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.contract.Position;
import io.junction.contract.StatementRequest;
import io.junction.ledger.access.Role;
import io.junction.ledger.access.Subject;
import io.junction.protocol.Action;
import io.junction.protocol.Plan;
import java.util.Arrays;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What the gate knows of a script before any of it runs. */
class ScriptGateTest extends GateFixture {
  @Test
  void aStatementMeetsTheNamesAsEarlierOnesLeaveThem() {
    Plan plan =
        script(
            "owner",
            "CREATE SCHEMA mart",
            "CREATE TABLE mart.fresh AS SELECT * FROM orders",
            "CREATE VIEW mart.v AS SELECT * FROM mart.fresh",
            "INSERT INTO sales.prices SELECT * FROM mart.v",
            "DROP TABLE orders",
            "ALTER TABLE mart.fresh RENAME TO default.orders",
            "DELETE FROM orders");

    assertThat(plan.targets().stream().filter(target -> target.datasetId() != null))
        .containsExactlyInAnyOrder(
            new Plan.Target(orders.id(), orders.id(), false),
            new Plan.Target(prices.id(), prices.id(), true));
    assertThat(datasets.find(orders.id())).contains(orders);
  }

  @Test
  void aTableIsSharedOnlyIfEveryStatementOnItIsAPlainAppend() {
    assertThat(
            script(
                    "owner",
                    "INSERT INTO orders VALUES (1)",
                    "DELETE FROM orders",
                    "INSERT INTO orders VALUES (2)")
                .targets())
        .contains(new Plan.Target(orders.id(), orders.id(), false));
  }

  @Test
  void aRefusalNamesItsStatement() {
    grants.grant("ana", Role.EDITOR, orders);
    grants.grant("ana", Role.READER, prices);

    assertRefusedAt(
        2, ErrorCode.NOT_AUTHORIZED, "ana", "DELETE FROM orders", "DELETE FROM sales.prices");
    assertRefusedAt(
        2, ErrorCode.UNRESOLVED_TABLE, "owner", "DROP TABLE orders", "SELECT * FROM orders");
    assertRefusedAt(
        3,
        ErrorCode.UNRESOLVED_TABLE,
        "owner",
        "DROP TABLE sales.prices",
        "DROP SCHEMA sales",
        "SELECT * FROM sales.prices");
    assertRefusedAt(
        2,
        ErrorCode.CONFLICT,
        "owner",
        "CREATE TABLE t (id INT)",
        "ALTER TABLE orders RENAME TO t");
    assertRefusedAt(2, ErrorCode.VERB_NOT_ALLOWED, "owner", "DELETE FROM orders", "SET a = b");
  }

  @Test
  void aScriptChangesAtMostAHundredTables() {
    String[] creates =
        IntStream.rangeClosed(1, 101)
            .mapToObj(n -> "CREATE TABLE t" + n + " (id INT)")
            .toArray(String[]::new);

    assertThat(script("owner", Arrays.copyOf(creates, 100)).action()).isEqualTo(Action.TRANSACTION);
    assertRefusedAt(101, ErrorCode.TOO_LARGE, "owner", creates);
  }

  private Plan script(String principal, String... statements) {
    return scripts.admit(
        new Subject(workspace, principal),
        UUID.randomUUID(),
        null,
        Stream.of(statements).map(StatementRequest::of).toList(),
        IntStream.rangeClosed(1, statements.length).mapToObj(n -> new Position(n, 1)).toList(),
        Map.of());
  }

  private void assertRefusedAt(int number, ErrorCode code, String principal, String... statements) {
    assertThatThrownBy(() -> script(principal, statements))
        .isInstanceOfSatisfying(
            JunctionException.class,
            e -> {
              assertThat(e.code()).isEqualTo(code);
              assertThat(e.detail()).startsWith("Statement " + number + ": ");
              assertThat(e.statement()).isEqualTo(number);
            });
  }
}
