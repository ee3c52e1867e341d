package io.junction.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.junction.sql.facts.SettingAdvice;
import io.junction.sql.facts.SqlRefusal;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A refusal names a way forward, and only one that a user can take. */
class AdviceTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          USE sales                                          | --namespace
          USE SCHEMA sales                                   | --namespace
          SET CATALOG main                                   | --namespace
          EXPLAIN USE sales                                  | --namespace
          SET spark.sql.ansi.enabled = false                 | SET TBLPROPERTIES
          SET TIME ZONE 'Europe/Paris'                       | time_zone
          RESET                                              | keep settings
          DECLARE n INT                                      | parameter
          SET VAR n = 1                                      | parameter
          DROP TEMPORARY VARIABLE n                          | parameter
          CALL system.set_current_snapshot('t', 1)           | junction undo
          SHOW PROCEDURES                                    | VERSION AS OF
          START TRANSACTION                                  | POST /v1/transactions
          commit                                             | POST /v1/transactions
          ROLLBACK                                           | junction undo
          LOCK TABLE t                                       | POST /v1/transactions
          GRANT SELECT ON t TO ana                           | junction grant
          REVOKE SELECT ON t FROM ana                        | junction revoke
          CREATE ROLE r                                      | junction grant
          SET ROLE r                                         | junction grant
          SHOW GRANT                                         | junction grants
          CACHE TABLE t                                      | AS SELECT
          UNCACHE TABLE t                                    | AS SELECT
          CLEAR CACHE                                        | AS SELECT
          REFRESH TABLE t                                    | afresh
          ANALYZE TABLE t COMPUTE STATISTICS                 | schema.table.files
          ADD JAR x.jar                                      | SHOW FUNCTIONS
          CREATE FUNCTION f AS 'a.B'                         | SHOW FUNCTIONS
          CREATE FUNCTION f(x INT) RETURNS INT RETURN x      | a view
          DROP FUNCTION f                                    | SHOW FUNCTIONS
          CREATE TEMPORARY VIEW v AS SELECT 1                | CTE
          ALTER VIEW v AS SELECT 1                           | CREATE OR REPLACE VIEW
          ALTER VIEW v SET TBLPROPERTIES ('a' = 'b')         | CREATE OR REPLACE VIEW
          CREATE MATERIALIZED VIEW v AS SELECT 1             | CREATE VIEW
          LOAD DATA INPATH 'x' INTO TABLE t                  | junction load
          EXPORT TABLE t TO 'x'                              | junction table rows
          ALTER TABLE t CREATE BRANCH b                      | VERSION AS OF
          ALTER TABLE t DROP TAG b                           | VERSION AS OF
          SHOW PARTITIONS t                                  | schema.table.partitions
          ALTER TABLE t DROP PARTITION (d = 1)               | Use DELETE
          TRUNCATE TABLE t PARTITION (d = 1)                 | Use DELETE
          ALTER TABLE t ADD PARTITION (d = 1)                | ADD PARTITION FIELD
          MSCK REPAIR TABLE t                                | follow the rows
          CREATE INDEX i ON t (a)                            | WRITE ORDERED BY
          ALTER TABLE t CLUSTER BY (a)                       | WRITE ORDERED BY
          ALTER TABLE t ADD CONSTRAINT c CHECK (a > 0)       | NOT NULL
          ALTER TABLE t SET LOCATION 'x'                     | junction adopt
          ALTER TABLE t SET SERDE 'x'                        | write.format.default
          ALTER SCHEMA s SET PROPERTIES ('a' = 'b')          | CREATE SCHEMA
          COMMENT ON SCHEMA s IS 'x'                         | CREATE SCHEMA
          EXECUTE IMMEDIATE 'SELECT 1'                       | the statement itself
          """)
  void aRefusedVerbNamesWhatToUseInstead(String sql, String advice) {
    assertThatExceptionOfType(SqlRefusal.class)
        .isThrownBy(() -> SharedParser.PARSER.read(sql))
        .withMessageContainingAll(" is not allowed. ", advice)
        .matches(refusal -> refusal.reason() == SqlRefusal.Reason.VERB_NOT_ALLOWED);
  }

  @Test
  void aParseErrorAdvisesNoSetting() {
    assertThatExceptionOfType(SqlRefusal.class)
        .isThrownBy(() -> SharedParser.PARSER.read("SELECT * FROM t WHERE a ! IN (1)"))
        .withMessageContaining("NOT")
        .withMessageNotContaining("spark.sql");
  }

  @Test
  void onlyTheSentenceThatAdvisesASettingGoes() {
    String cause = "[X] Bad value 'set spark.sql.a'. Use `try_x` in org.apache.spark.sql.Set.";
    String quoted = " SQLSTATE: 22012\n== SQL ==\nSELECT 'a. Set spark.sql.b to 1.'";

    assertThat(SettingAdvice.removedFrom(cause + " Or set \"spark.sql.c\" to \"false\"." + quoted))
        .isEqualTo(cause + quoted);
  }
}
