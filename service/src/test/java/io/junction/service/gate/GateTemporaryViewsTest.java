package io.junction.service.gate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.junction.contract.ErrorCode;
import io.junction.contract.SqlContext;
import io.junction.contract.StatementRequest;
import io.junction.contract.TemporaryView;
import io.junction.engine.QueryEngine;
import io.junction.engine.Scope;
import io.junction.ledger.access.Privilege;
import io.junction.ledger.access.Role;
import io.junction.ledger.access.Subject;
import io.junction.ledger.index.Dataset;
import io.junction.protocol.Plan;
import io.junction.sql.facts.SessionCommand;
import java.util.List;
import java.util.TreeMap;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class GateTemporaryViewsTest extends GateFixture {
  private final TemporaryViews views = part(TemporaryViews.class);
  private SqlContext context = SqlContext.NONE;

  @Test
  void itsTablesAreTheStatementsSources() {
    define("v", "SELECT * FROM orders JOIN sales.prices");
    define("w", "SELECT * FROM V");

    Scope scope = admit("owner", request("INSERT INTO orders SELECT * FROM w"));

    assertThat(scope.sources()).containsExactly(orders, prices);
    assertThat(scope.plan()).extracting(Plan::sharesTurn).isEqualTo(false);
    assertThat(scope.temporaryViews().stream().map(each -> each.view().name() + each.uses()))
        .containsExactly("v[]", "w[v]");
  }

  @ParameterizedTest
  @ValueSource(strings = {"SELECT * FROM v", "DESCRIBE v", "SELECT (SELECT 1 FROM v)"})
  void itIsReadWithThePrivilegesOfTheMoment(String sql) {
    define("v", "SELECT * FROM sales.prices");
    grants.grant("ana", Privilege.TABLE_LIST, prices);
    assertRefused("ana", request(sql), ErrorCode.NOT_READABLE)
        .contains("In the temporary view v: ana lacks TABLE_READ_DATA on main.sales.prices");

    grants.grant("ana", Role.READER, prices);
    assertThat(admit("ana", request(sql)).datasets()).containsExactly(prices);
  }

  @Test
  void itHidesOnlyANameOfOnePartInTextsThatCameAfterIt() {
    Dataset lasting = view(home, "lasting", "SELECT * FROM orders");
    define("earlier", "SELECT * FROM orders");
    define("orders", "SELECT * FROM sales.prices");

    assertThat(sourcesOf("TABLE ORDERS")).containsExactly(prices);
    assertThat(sourcesOf("TABLE default.orders")).containsExactly(orders);
    assertThat(sourcesOf("TABLE earlier UNION TABLE orders")).containsExactly(orders, prices);
    assertThat(sourcesOf("TABLE lasting UNION TABLE orders"))
        .containsExactly(lasting, orders, prices);
    assertThat(sourcesOf("WITH orders AS (SELECT 1) TABLE orders")).isEmpty();
  }

  @Test
  void itKeepsItsNamespace() {
    table(sales, "orders");
    define("v", "SELECT * FROM orders");
    assertThat(admit("owner", request("TABLE v").inNamespace("sales")).sources())
        .containsExactly(orders);
  }

  @Test
  void itFollowsAViewThatIsReplacedAndFailsOnceThatIsDropped() {
    define("orders", "SELECT * FROM orders");
    define("w", "TABLE orders");
    define("orders", "TABLE sales.prices");
    assertThat(sourcesOf("TABLE w")).containsExactly(prices);

    context = context.withoutView("orders");
    assertRefused("owner", request("TABLE w"), ErrorCode.UNRESOLVED_TABLE).contains("was dropped");
  }

  @Test
  void aDefinitionIsChecked() {
    define("v", "SELECT 1");
    define("w", "TABLE v");
    assertThatThrownBy(() -> define("v", "TABLE w")).hasMessageContaining("reads itself");
    assertThatThrownBy(() -> define("x", "TABLE nope")).hasMessageContaining("main.default.nope");
    assertThatThrownBy(() -> define("`values+`", "SELECT 1")).hasMessageContaining("may not hold");
    assertThatThrownBy(() -> run("CREATE TEMP VIEW V AS SELECT 2")).hasMessageContaining("exists");
  }

  @Test
  void aTextThatNoDefinitionMadeIsGatedToo() {
    context =
        context.withView(
            new TemporaryView(
                "v", "DELETE FROM orders", List.of(), null, new TreeMap<>(), List.of()));
    assertRefused("owner", request("TABLE v"), ErrorCode.VERB_NOT_ALLOWED).contains("not a query");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "INSERT INTO orders VALUES (1)",
        "INSERT OVERWRITE Orders SELECT 1",
        "FROM sales.prices INSERT INTO sales.prices SELECT 1 INSERT INTO orders SELECT 1",
        "UPDATE orders SET id = 1",
        "DELETE FROM orders",
        "MERGE INTO orders USING sales.prices ON true WHEN MATCHED THEN DELETE",
        "TRUNCATE TABLE orders",
        "ALTER TABLE orders ADD PARTITION FIELD id",
        "ALTER TABLE orders RENAME TO other",
        "DROP TABLE orders",
        "CREATE TABLE copy LIKE orders",
        "CREATE VIEW lasting AS SELECT 1 WHERE EXISTS (TABLE orders)"
      })
  void itIsNeitherChangedNorKept(String sql) {
    define("orders", "SELECT 1 AS id");
    assertRefused("owner", request(sql), ErrorCode.VERB_NOT_ALLOWED)
        .contains("orders is a temporary view");
  }

  @Test
  void aRequestCarriesOnlyTheViewsThatMatterToIt() {
    define("v", "SELECT 1");
    define("w", "TABLE v");
    define("other", "SELECT 2");
    assertThat(request("TABLE w").contextOrNone().views())
        .extracting(TemporaryView::name)
        .containsExactly("v", "w");
    assertThat(request("SHOW VIEWS").context()).isEqualTo(context);
  }

  private List<Dataset> sourcesOf(String sql) {
    return admit("owner", request(sql)).sources();
  }

  private StatementRequest request(String sql) {
    return StatementRequest.of(sql).withContext(views.usedBy(sql, context));
  }

  private void define(String name, String query) {
    run("CREATE OR REPLACE TEMPORARY VIEW " + name + " AS " + query);
  }

  private void run(String sql) {
    SessionCommand command = part(QueryEngine.class).sessionCommand(sql).orElseThrow();
    context =
        views.define(
            new Subject(workspace, "owner"),
            UUID.randomUUID(),
            StatementRequest.of(sql).withContext(context),
            (SessionCommand.CreateTemporaryView) command);
  }
}
