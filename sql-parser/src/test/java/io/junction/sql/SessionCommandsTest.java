package io.junction.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.junction.sql.facts.SqlRefusal;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SessionCommandsTest {
  private static final SqlParser PARSER = SharedParser.PARSER;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
"""
USE `default`                            | Use[name=default]
/* a tool */ use main.sales;             | Use[name=main.sales]
USE DATABASE sales                       | UseSchema[name=sales]
SET CATALOG other                        | UseCatalog[name=other]
/* a tool */ set spark.a.b = DYNAMIC ;   | SetSetting[key=spark.a.b, value=DYNAMIC]
SET TIME ZONE 'Europe/Paris'             | SetSetting[key=spark.sql.session.timeZone, value=Europe/Paris]
SET TIME ZONE INTERVAL 2 HOURS           | SetSetting[key=spark.sql.session.timeZone, value=+02:00]
SET TIME ZONE LOCAL                      | Reset[key=spark.sql.session.timeZone]
SET spark.a.b                            | ShowSettings[key=spark.a.b]
SET                                      | ShowSettings[key=null]
SET -v                                   | ShowSettings[key=null]
RESET spark.a.b                          | Reset[key=spark.a.b]
RESET                                    | Reset[key=null]
CREATE TEMP VIEW v (a, b) AS SELECT 1, 2; | CreateTemporaryView[name=v, columns=[a, b], query=SELECT 1, 2, replace=false]
create or replace temporary view `V` as TABLE t | CreateTemporaryView[name=V, columns=[], query=TABLE t, replace=true]
DROP VIEW IF EXISTS v                    | DropView[name=v]
DROP TABLE v                             | DropView[name=v]
begin transaction;                       | Begin[]
START TRANSACTION                        | Begin[]
COMMIT -- all of it                      | Commit[]
ROLLBACK WORK                            | Rollback[]
""")
  void aCommandIsReadAsFacts(String sql, String command) {
    assertThat(PARSER.sessionCommand(sql).orElseThrow()).hasToString(command);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "SELECT 1",
        "/* USE a */ SELECT 1",
        "DROP VIEW s.v",
        "DROP TABLE v PURGE",
        "CREATE VIEW v AS SELECT 1",
        "CREATE GLOBAL TEMPORARY VIEW v AS SELECT 1",
        "CREATE TEMPORARY VIEW v USING csv OPTIONS (path '/x')",
        "SET VAR n = 1",
        "EXPLAIN USE s",
        "BEGIN; SELECT 1; COMMIT",
        "BEGIN ;;;; DELETE FROM t; COMMIT",
        "BEGIN ATOMIC END",
        "START",
        "ROLLBACK TO x",
        "COMMIT /* open"
      })
  void anythingElseIsNone(String sql) {
    assertThat(PARSER.sessionCommand(sql)).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
"""
CREATE TEMP VIEW v AS SELECT reflect('a', 'b') | reflect
CREATE TEMP VIEW v AS SELECT * FROM csv.`/etc` | not a governed table
CREATE TEMP VIEW v AS SELECT :n                | arameter
USE spark_catalog                              | not a governed catalog
SET a = 1; DROP TABLE t                        | More than one statement
""")
  void whatIsRefusedElsewhereIsRefusedHere(String sql, String cause) {
    assertThatThrownBy(() -> PARSER.sessionCommand(sql))
        .isInstanceOf(SqlRefusal.class)
        .hasMessageContaining(cause);
  }

  @Test
  void commentsAreToldFromStrings() {
    assertThat(PARSER.comments("/* a /* b */ */ SELECT '/* c */', `-- d` -- e"))
        .containsExactly("/* a /* b */ */", "-- e");
  }
}
