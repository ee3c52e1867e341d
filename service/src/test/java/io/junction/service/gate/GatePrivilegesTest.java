package io.junction.service.gate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNoException;
import static org.assertj.core.api.Assertions.tuple;

import io.junction.contract.ErrorCode;
import io.junction.ledger.access.Privilege;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class GatePrivilegesTest extends GateFixture {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
"""
SELECT * FROM orders                       | READ_DATA
INSERT INTO orders VALUES (1)              | WRITE_DATA
INSERT OVERWRITE orders VALUES (1)         | WRITE_DATA
TRUNCATE TABLE orders                      | WRITE_DATA
INSERT INTO orders SELECT * FROM orders    | WRITE_DATA READ_DATA
UPDATE orders SET id = 1                   | WRITE_DATA READ_DATA
DELETE FROM orders WHERE id = 1            | WRITE_DATA READ_DATA
EXPLAIN DELETE FROM orders                 | WRITE_DATA READ_DATA
ALTER TABLE orders ADD COLUMN c INT        | ALTER
ALTER TABLE orders RENAME TO sold          | ALTER CREATE
ALTER TABLE orders RENAME TO sales.orders  | ALTER CREATE READ_DATA DROP
CREATE TABLE t AS SELECT * FROM orders     | CREATE READ_DATA
CREATE SCHEMA hr                           | CREATE
DROP TABLE orders                          | DROP
DROP SCHEMA sales                          | DROP
""")
  void aStatementNeedsExactlyThesePrivileges(String sql, String names) {
    List<Privilege> needed =
        Stream.of(names.split(" ", -1)).map(name -> Privilege.valueOf("TABLE_" + name)).toList();
    needed.forEach(privilege -> grants.grant("ana", privilege, main));
    assertThatNoException().isThrownBy(() -> admit("ana", sql));

    grants.grant("ana", Privilege.TABLE_LIST, main);
    for (Privilege privilege : needed) {
      grants.revoke("ana", privilege.name(), main);
      ErrorCode code =
          privilege == Privilege.TABLE_READ_DATA
              ? ErrorCode.NOT_READABLE
              : ErrorCode.NOT_AUTHORIZED;
      assertRefused("ana", sql, code).contains("ana lacks " + privilege);
      grants.grant("ana", privilege, main);
    }
  }

  @Test
  void aTableThatMayNotBeSeenLooksLikeOneThatIsMissing() {
    String hidden =
        assertRefused("ana", "SELECT * FROM orders", ErrorCode.UNRESOLVED_TABLE).actual();
    assertThat(admit("ana", "DROP TABLE IF EXISTS orders").nothingToDrop()).isTrue();
    assertThat(admit("ana", "SELECT * FROM information_schema.tables").datasets()).isEmpty();
    assertRefused("ana", "SHOW TABLES IN sales", ErrorCode.NOT_FOUND);

    datasets.drop(orders);
    assertRefused("owner", "SELECT * FROM orders", ErrorCode.UNRESOLVED_TABLE).isEqualTo(hidden);
  }

  @Test
  void aReadOnlyWorkspaceTakesOnlyQueries() {
    workspaces.setReadOnly(workspace.id(), true);

    assertRefused("owner", "INSERT INTO orders VALUES (1)", ErrorCode.WRITE_NOT_ENABLED);
    assertThat(admit("owner", "SELECT * FROM orders").sources()).containsExactly(orders);
  }

  @Test
  void theDecisionsOfARefusedStatementAreRecorded() {
    grants.grant("ana", Privilege.TABLE_WRITE_DATA, main);

    assertRefused("ana", "INSERT INTO orders SELECT * FROM sales.prices", ErrorCode.NOT_READABLE);

    assertThat(events.list(workspace, "ana", null, Long.MAX_VALUE, 10))
        .extracting(e -> e.event().object(), e -> e.event().allowed())
        .containsExactly(tuple("main.sales.prices", false), tuple("main.default.orders", true));
  }
}
