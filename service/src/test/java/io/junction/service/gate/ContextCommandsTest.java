package io.junction.service.gate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.junction.contract.SqlContext;
import io.junction.contract.SqlSetting;
import io.junction.contract.StatementRequest;
import io.junction.engine.QueryEngine;
import io.junction.ledger.access.Role;
import io.junction.ledger.access.Subject;
import io.junction.sql.SqlParser;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.Test;

/** Where USE leads, and what SET and RESET leave. */
class ContextCommandsTest extends GateFixture {
  private final ContextCommands commands = part(ContextCommands.class);
  private final QueryEngine engine = part(QueryEngine.class);
  private SqlContext initial = SqlContext.NONE;

  @Test
  void useTakesASchemaACatalogOrBoth() {
    schema(catalog("lake"), "raw");

    assertThat(after("owner", "USE SALES").namespace()).isEqualTo("main.sales");
    assertThat(after("owner", "USE lake", "USE raw").namespace()).isEqualTo("lake.raw");
    assertThat(after("owner", "SET CATALOG lake", "USE SCHEMA raw").namespace())
        .isEqualTo("lake.raw");
    assertThat(after("owner", "USE lake.raw", "USE main.sales").namespace())
        .isEqualTo("main.sales");
    assertThat(admit("owner", after("owner", "USE sales").withSql("TABLE prices")).datasets())
        .containsExactly(prices);
  }

  /** A resend with a key must be equal, whichever way its client came to the default. */
  @Test
  void theDefaultIsNoNamespace() {
    assertThat(after("owner", "USE sales", "USE `default`").withSql(""))
        .isEqualTo(after("owner", "USE sales", "USE main").withSql(""))
        .isEqualTo(StatementRequest.of(""));
  }

  @Test
  void whatCannotBeSeenDoesNotExist() {
    schema(catalog("lake"), "raw");
    grants.grant("ana", Role.READER, orders);

    assertThatThrownBy(() -> after("ana", "USE sales"))
        .hasMessageContaining("no schema main.sales");
    assertThatThrownBy(() -> after("ana", "USE lake")).hasMessageContaining("no catalog lake");
    assertThatThrownBy(() -> after("owner", "USE gone"))
        .hasMessageContaining("no schema main.gone");
    grants.grant("ana", Role.READER, prices);
    assertThat(after("ana", "USE sales").namespace()).isEqualTo("main.sales");
  }

  @Test
  void resetGoesBackToTheFirstSettings() {
    initial = SqlContext.NONE.with(SqlSetting.ANSI, "false");
    String[] changes = {"SET spark.sql.ansi.enabled = true", "SET TIME ZONE '+02:00'", "RESET"};

    assertThat(after("owner", changes[0], changes[1]).contextOrNone().settings())
        .isEqualTo(Map.of(SqlSetting.TIME_ZONE.key(), "+02:00"));
    assertThat(after("owner", changes).context()).isEqualTo(initial);
  }

  @Test
  void anotherSettingIsRefusedByName() {
    for (String sql : List.of("SET spark.a.b = 1", "SET spark.a.b", "RESET spark.a.b")) {
      assertThatThrownBy(() -> after("owner", sql), sql)
          .hasMessageContaining("spark.a.b is not allowed");
    }
  }

  @Test
  void theWorkerEvaluatesNoRowsUnderOtherSettings() {
    String insert = "INSERT INTO orders VALUES (1)";
    StatementRequest dynamic =
        after("owner", "SET spark.sql.sources.partitionOverwriteMode=dynamic");
    StatementRequest lenient = after("owner", "SET spark.sql.ansi.enabled=false");

    assertThat(admit("owner", dynamic.withSql(insert)).plan()).matches(plan -> plan.inWorker());
    assertThat(admit("owner", lenient.withSql(insert)).plan()).matches(plan -> !plan.inWorker());
  }

  /** ANSI mode reaches Spark's grammar only through these, so one parse serves both modes. */
  @Test
  void theGateParsesAsSparkDoesUnderAnySetting() {
    assertThat(SqlParser.settings())
        .containsEntry("spark.sql.ansi.doubleQuotedIdentifiers", "false")
        .containsEntry("spark.sql.ansi.enforceReservedKeywords", "false")
        .containsEntry("spark.sql.ansi.relationPrecedence", "false");
  }

  private StatementRequest after(String principal, String... statements) {
    StatementRequest request = StatementRequest.of("").withContext(initial);
    for (String sql : statements) {
      request =
          commands
              .admit(
                  new Subject(workspace, principal),
                  UUID.randomUUID(),
                  request.withSql(sql),
                  engine.sessionCommand(sql).orElseThrow(),
                  initial)
              .orElseThrow();
    }
    return request;
  }
}
