package io.junction.service.gate;

import static org.assertj.core.api.Assertions.assertThat;

import io.junction.contract.ErrorCode;
import io.junction.engine.Scope;
import io.junction.ledger.access.Privilege;
import io.junction.ledger.access.Role;
import io.junction.ledger.index.Dataset;
import io.junction.protocol.Action;
import io.junction.protocol.Plan;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class GateViewsTest extends GateFixture {
  @Test
  void aViewsShortNamesResolveWhereItWasDefined() {
    table(home, "prices");
    Dataset cheap = view(sales, "cheap", "SELECT * FROM prices");

    Scope scope = admit("owner", "SELECT * FROM sales.cheap");

    assertThat(scope.sources()).containsExactly(cheap, prices);
    assertThat(scope.admitted()).contains(cheap.revision(), prices.id());
  }

  @ParameterizedTest
  @ValueSource(strings = {"SELECT * FROM cheap", "DESCRIBE cheap"})
  void aViewIsReadWithTheReadersOwnPrivileges(String sql) {
    grants.grant("ana", Role.READER, view(home, "cheap", "SELECT * FROM sales.prices"));
    grants.grant("ana", Privilege.TABLE_LIST, prices);
    assertRefused("ana", sql, ErrorCode.NOT_READABLE)
        .contains("In the view main.default.cheap: ana lacks TABLE_READ_DATA on main.sales.prices");

    grants.grant("ana", Role.READER, prices);
    assertThat(admit("ana", sql).datasets()).contains(prices);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
"""
DELETE FROM orders                   | is not a query
EXPLAIN SELECT 1                     | is not a query
SELECT * FROM v                      | reads itself
SELECT * FROM orders VERSION AS OF 1 | Write main.default.orders
""")
  void aViewsTextIsGatedAtEachUse(String text, String cause) {
    view(home, "v", text);

    assertRefused("owner", "SELECT * FROM v", ErrorCode.VERB_NOT_ALLOWED)
        .contains("In the view main.default.v", cause);
  }

  @Test
  void viewsNestThirtyTwoDeep() {
    view(home, "v1", "SELECT * FROM orders");
    for (int depth = 2; depth <= 33; depth++) {
      view(home, "v" + depth, "SELECT * FROM v" + (depth - 1));
    }

    assertThat(admit("owner", "SELECT * FROM v32").sources()).hasSize(33).endsWith(orders);
    assertRefused("owner", "SELECT * FROM v33", ErrorCode.TOO_LARGE);
  }

  @Test
  void aViewIsNotWrittenToAndIsReplacedOnlyByWhoMayAlterIt() {
    Dataset view = view(home, "v", "SELECT 1");
    assertRefused("owner", "INSERT INTO v VALUES (1)", ErrorCode.VERB_NOT_ALLOWED)
        .contains("is a view");

    String replace = "CREATE OR REPLACE VIEW v AS SELECT 2 AS id";
    grants.grant("ana", Privilege.TABLE_CREATE, home);
    assertRefused("ana", replace, ErrorCode.NOT_AUTHORIZED).contains("TABLE_ALTER");
    grants.grant("ana", Privilege.TABLE_ALTER, view);
    assertThat(admit("ana", replace).plan()).extracting(Plan::action).isEqualTo(Action.DEFINE_VIEW);
  }
}
