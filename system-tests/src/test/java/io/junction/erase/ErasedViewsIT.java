package io.junction.erase;

import static io.junction.port.JdbcDriver.execute;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.junction.contract.EraseRequest;
import io.junction.lab.Lake;
import io.junction.lab.SystemTest;
import io.junction.port.JdbcDriver;
import java.sql.Connection;
import java.sql.SQLException;
import org.junit.jupiter.api.Test;

/** A value in the text of a temporary view. */
@SystemTest
class ErasedViewsIT {
  @Test
  void itIsGoneFromTheConnectionAndFromTheWritesThatUsedIt(Lake lake) throws SQLException {
    ValueSearch search = new ValueSearch(lake);
    String define = "CREATE OR REPLACE TEMPORARY VIEW fresh AS SELECT '%s' AS email";
    String insert = "INSERT INTO people SELECT * FROM fresh";
    lake.ok("CREATE TABLE people (email STRING)", "CREATE TABLE fresh AS SELECT 'table' AS email");
    lake.ok("BEGIN; %s; %s; COMMIT".formatted(define.formatted(search.value), insert));
    try (Connection connection = JdbcDriver.KYUUBI.connect(lake)) {
      execute(connection, define.formatted(search.value), insert);
      execute(connection, "BEGIN; INSERT INTO default.fresh VALUES ('uses no view'); COMMIT");
      assertThat(search.places())
          .contains("junction.connections.views", "junction.operations.request");

      lake.client()
          .tables()
          .erase(EraseRequest.of("people", "email IS NOT NULL").applied(), null)
          .orThrow();

      assertThatThrownBy(() -> execute(connection, insert)).hasMessageContaining("Define it again");
      execute(connection, define.formatted("bo"), insert);
      assertThat(lake.rows("people")).containsExactly("bo");
      assertThat(search.places()).isEmpty();
    }
  }
}
