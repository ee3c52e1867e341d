package io.junction.service.gate;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import io.junction.contract.ErrorCode;
import io.junction.contract.Parameter;
import io.junction.contract.StatementRequest;
import io.junction.engine.Scope;
import io.junction.ledger.access.Role;
import io.junction.ledger.access.Subject;
import io.junction.ledger.index.Dataset;
import io.junction.protocol.Action;
import io.junction.protocol.Plan;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What the gate makes of a statement that it admits. */
class GatePlansTest extends GateFixture {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
"""
INSERT INTO orders VALUES (1)                        | INSERT                 | WRITE_DATA    | main.default.orders | true
INSERT INTO ORDERS SELECT * FROM sales.prices        | INSERT                 | WRITE_DATA    | main.default.orders | true
INSERT INTO orders SELECT * FROM main.default.orders | INSERT                 | WRITE_DATA    | main.default.orders | false
INSERT OVERWRITE orders VALUES (1)                   | INSERT OVERWRITE       | WRITE_DATA    | main.default.orders | false
UPDATE sales.prices SET id = 1                       | UPDATE                 | WRITE_DATA    | main.sales.prices   | false
DELETE FROM orders                                   | DELETE                 | WRITE_DATA    | main.default.orders | false
ALTER TABLE orders ADD COLUMN c INT                  | ALTER TABLE            | ALTER_TABLE   | main.default.orders | false
ALTER TABLE orders RENAME TO sales.orders            | RENAME TABLE           | RENAME        | main.default.orders | false
DROP TABLE orders                                    | DROP TABLE             | DROP_TABLE    | main.default.orders | false
CREATE TABLE sales.t AS SELECT 1 AS id               | CREATE TABLE AS SELECT | CREATE_TABLE  | main.sales.t        | false
CREATE VIEW v AS SELECT * FROM orders                | CREATE VIEW            | DEFINE_VIEW   | main.default.v      | false
CREATE SCHEMA hr                                     | CREATE SCHEMA          | CREATE_SCHEMA | main.hr             | false
CREATE OR REPLACE TABLE orders (id INT)              | REPLACE TABLE          | WRITE_DATA    | main.default.orders | false
CREATE OR REPLACE TABLE t AS SELECT 1 AS id          | CREATE TABLE AS SELECT | CREATE_TABLE  | main.default.t      | false
DROP SCHEMA sales CASCADE                            | DROP SCHEMA CASCADE    | DROP_SCHEMA   | main.sales          | false
DROP SCHEMA sales                                    | DROP SCHEMA            | DROP_SCHEMA   | main.sales          | false
""")
  void aWriteGetsItsPlan(
      String sql, String verb, Action action, String target, boolean sharesTurn) {
    assertThat(plan(sql))
        .extracting(Plan::verb, Plan::action, Plan::target, Plan::sharesTurn)
        .containsExactly(verb, action, target, sharesTurn);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT * FROM orders",
        "\uFEFFDESCRIBE orders",
        "EXPLAIN DELETE FROM orders",
        "SELECT * FROM main.default.orders.snapshots"
      })
  void aQueryHasNoPlanAndMayLoadOnlyWhatItNames(String sql) {
    Scope scope = admit("owner", sql);

    assertThat(scope.plan()).isNull();
    assertThat(scope.datasets()).containsExactly(orders);
  }

  @Test
  void writesQueueOnTheirTableOrElseOnItsNameInTheirWorkspace() {
    assertThat(plan("DELETE FROM orders").turn()).isEqualTo(orders.id());

    Plan create = plan("CREATE TABLE t (id INT)");
    assertThat(create.datasetId()).isNull();
    assertThat(plan("CREATE VIEW Main.Default.T AS SELECT 1 AS id").turn())
        .isEqualTo(create.turn());
    assertThat(plan("CREATE TABLE sales.t (id INT)").turn()).isNotEqualTo(create.turn());

    Subject other = new Subject(newWorkspace(), "owner");
    grants.grant("owner", Role.OWNER, other.workspace());
    Scope elsewhere =
        gate.admit(other, UUID.randomUUID(), StatementRequest.of("CREATE TABLE t (id INT)"));
    assertThat(requireNonNull(elsewhere.plan()).turn()).isNotEqualTo(create.turn());
  }

  @Test
  void onlyAShortInsertOfLiteralRowsIsPlannedForTheWorker() {
    assertThat(plan("INSERT INTO orders VALUES (1), (2 + 3)").inWorker()).isTrue();
    assertThat(plan("INSERT INTO orders SELECT 1").inWorker()).isFalse();
    assertThat(plan("INSERT INTO orders VALUES (1)" + " ".repeat(300_000)).inWorker()).isFalse();
  }

  @Test
  void onlyACascadeQueuesOnTheSchemasTables() {
    assertThat(plan("DROP SCHEMA sales").others()).isEmpty();
    assertThat(plan("DROP SCHEMA sales CASCADE").others())
        .containsExactly(new Plan.Target(prices.id(), prices.id(), false));
  }

  @Test
  void anAppendThatReadsItsTargetThroughAViewWaitsForItsOwnTurn() {
    view(home, "recent", "SELECT * FROM orders");

    assertThat(plan("INSERT INTO orders SELECT * FROM recent").sharesTurn()).isFalse();
  }

  @Test
  void theRequestsNamespaceDecidesShortNames() {
    Dataset archived = table(schema(catalog("archive"), "old"), "orders");

    Scope scope =
        admit(
            "owner",
            StatementRequest.of("SELECT * FROM orders, MAIN.sales.prices")
                .inNamespace("archive.old"));

    assertThat(scope.sources()).containsExactlyInAnyOrder(archived, prices);
    assertThat(scope.defaultCatalog() + "." + scope.defaultSchema()).isEqualTo("archive.old");
    assertThat(scope.catalogs()).contains("archive", "MAIN");
  }

  @Test
  void droppingWhatIsMissingDoesNothingOnlyUnderIfExists() {
    assertThat(admit("owner", "DROP TABLE IF EXISTS t").nothingToDrop()).isTrue();
    assertThat(admit("owner", "DROP SCHEMA IF EXISTS hr").nothingToDrop()).isTrue();
    assertThat(admit("owner", "DROP TABLE IF EXISTS orders").nothingToDrop()).isFalse();
    assertRefused("owner", "DROP TABLE t", ErrorCode.UNRESOLVED_TABLE).contains("main.default.t");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
"""
SELEC 1                                     | PLAN_FAILED      | SELEC
SET spark.sql.ansi.enabled = false          | VERB_NOT_ALLOWED | SET
CREATE TABLE hr.t (id INT)                  | NOT_FOUND        | no schema main.hr
CREATE TABLE main.t (id INT)                | INVALID_REQUEST  | main is a catalog
DROP VIEW orders                            | VERB_NOT_ALLOWED | is a table
ALTER TABLE orders RENAME TO archive.old.t  | VERB_NOT_ALLOWED | another catalog
SELECT :a                                   | INVALID_REQUEST  | no value for :a
SELECT ?                                    | INVALID_REQUEST  | 1 ? markers
""")
  void aRefusalNamesItsCause(String sql, ErrorCode code, String cause) {
    schema(catalog("archive"), "old");

    assertRefused("owner", sql, code).contains(cause);
  }

  @Test
  void aParameterStaysOutOfTheTextAndMustBeOfItsType() {
    StatementRequest request = StatementRequest.of("SELECT ?");

    Scope scope = admit("owner", request.withParameters(List.of("it's")));
    assertThat(scope.sql()).doesNotContain("it's", "?");
    assertThat(scope.parameters().positional()).containsExactly(Parameter.of("it's"));

    assertRefused(
            "owner",
            request.withParameters(List.of(new Parameter("DATE", "soon"))),
            ErrorCode.INVALID_REQUEST)
        .contains("not a valid DATE");
    assertRefused(
            "owner",
            request.withParameters(List.of(new Parameter("INT", "1.5"))),
            ErrorCode.INVALID_REQUEST)
        .contains("not a valid INT: \"1.5\" is not a number that this type can hold.");
  }

  private Plan plan(String sql) {
    return requireNonNull(admit("owner", sql).plan());
  }
}
