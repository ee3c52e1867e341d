package io.junction.service.gate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.junction.contract.ErrorCode;
import io.junction.contract.StatementRequest;
import io.junction.engine.HiveAnswers;
import io.junction.engine.QueryEngine;
import io.junction.ledger.access.Role;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What SQL tools need of the gate. */
class GateToolsTest extends GateFixture {
  @Test
  void aListingHasTheTablesAndViewsThatTheCallerSees() {
    view(sales, "cheap", "SELECT * FROM gone");
    grants.grant("ana", Role.READER, prices);
    String table = "[\"sales\",\"prices\",false,\"Type: MANAGED\\nProvider: iceberg\\n\"]";

    assertThat(shown("owner", "show table extended in SALES like '*'"))
        .containsExactly("[\"sales\",\"cheap\",false,\"Type: VIEW\\n\"]", table);
    assertThat(shown("ana", "SHOW TABLE EXTENDED IN sales LIKE '*'")).containsExactly(table);
    assertThat(shown("owner", "SHOW TABLE EXTENDED IN sales LIKE 'P*'")).containsExactly(table);
    assertThat(shown("owner", HiveAnswers.COMMENT + " SHOW TABLES"))
        .containsExactly("[\"orders\"]");
    assertThat(shown("owner", HiveAnswers.COMMENT + " SHOW VIEWS IN `sales`"))
        .containsExactly("[\"cheap\"]");
  }

  @ParameterizedTest
  @CsvSource({
    "*, true",
    "ORDERS, true",
    "order, false",
    "'', false",
    "o*s, true",
    "*der*, true",
    "x|ord*, true",
    "orders*s, false",
    "*s*o*, false",
    "order., false"
  })
  void aPatternHasStarsAndChoices(String pattern, boolean matches) {
    assertThat(NamePattern.of(pattern).matches("Orders")).isEqualTo(matches);
  }

  @Test
  void aTableIsCalledAbsentOnlyToWhoWouldSeeIt() {
    grants.grant("ana", Role.READER, home);
    assertThatThrownBy(() -> admit("ana", "DESCRIBE nope")).hasCauseInstanceOf(TableAbsent.class);
    assertThatThrownBy(() -> admit("ana", "DESCRIBE sales.prices")).hasNoCause();
    assertThatThrownBy(() -> admit("ana", "DESCRIBE sales.nope")).hasNoCause();
    assertThatThrownBy(() -> admit("ana", "DESCRIBE nope.nope")).hasNoCause();
  }

  @Test
  void onlyRowsOfCastsMayPassTheUsualSize() {
    String row = "(CAST('" + "x".repeat(1000) + "' AS STRING))";
    String seed = "INSERT INTO orders VALUES " + row + ("," + row).repeat(1500);

    RequestRules.check(null, StatementRequest.of(seed));
    assertThat(admit("owner", seed).plan()).isNotNull();
    assertRefused("owner", seed + ", ('y')", ErrorCode.TOO_LARGE).contains("1 MiB");
    assertThatThrownBy(() -> part(QueryEngine.class).split("BEGIN; " + seed + "; COMMIT"))
        .hasMessageContaining("1 MiB");
    assertThatThrownBy(() -> RequestRules.check(null, StatementRequest.of(seed.repeat(3))))
        .hasMessageContaining("4 MiB");
  }

  private List<String> shown(String principal, String sql) {
    List<String> rows = new ArrayList<>();
    assertThat(part(ShownTables.class).answer(admit(principal, sql), r -> rows.add(r.toString())))
        .isTrue();
    return rows;
  }
}
