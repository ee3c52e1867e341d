package io.junction.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.junction.sql.facts.Script;
import io.junction.sql.facts.SqlRefusal;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ScriptsTest {
  private final SqlParser parser = SharedParser.PARSER;

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT ';', \";\", `;`, '😀;'",
        "SELECT 'it\\';s', 'it'';s', `a``;`",
        "SELECT r'\\', R\"\\\", ';'",
        "-- it's; a note\nSELECT /* ; /* ; */ ' ; */ 1",
        "SELECT /*+ HINT(a; b) */ 1",
        "SELECT CASE WHEN a THEN begin END, commit, w.end FROM rollback"
      })
  void onlyASemicolonBetweenStatementsSplits(String sql) {
    Script script = parser.split(";" + sql + " ;; /* empty */ ;\r\n" + sql + "; -- done");

    assertThat(script.statements()).isEqualTo(List.of(sql, sql));
    assertThat(script.explicit()).isFalse();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "BEGIN; @; @; COMMIT",
        "/* nightly */ begin transaction; @; @; commit transaction; -- done",
        "BEGIN WORK;@;@;COMMIT WORK;",
        "START TRANSACTION; @; @; COMMIT",
        "BEGIN ATOMIC @; @; END",
        "BEGIN /* all */ ATOMIC; @; @; END;",
        "begin atomic\n@;\n@\nend"
      })
  void theWrapperIsTakenOff(String form) {
    String sql = "UPDATE t SET a = CASE WHEN b THEN CASE c WHEN 1 THEN w.end END END";

    assertThat(parser.beginsScript(form)).isTrue();
    Script script = parser.split(form.replace("@", sql));
    assertThat(script.statements()).isEqualTo(List.of(sql, sql));
    assertThat(script.explicit()).isTrue();
  }

  @Test
  void aBlockMayHoldOneStatementAndNoSemicolon() {
    assertThat(parser.split("BEGIN ATOMIC SELECT 1 END").statements()).containsExactly("SELECT 1");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "-- BEGIN",
        "/* BEGIN; */ SELECT 1",
        "beginning",
        "'BEGIN'",
        "SELECT 1; BEGIN"
      })
  void onlyTheFirstTokenBeginsAScript(String sql) {
    assertThat(parser.beginsScript(sql)).isFalse();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          BEGIN                                        | VERB_NOT_ALLOWED | POST /v1/transactions
          BEGIN; SELECT 1                              | VERB_NOT_ALLOWED | without a COMMIT
          BEGIN; SELECT 1 COMMIT                       | VERB_NOT_ALLOWED | without a COMMIT
          BEGIN; SELECT 1; END                         | VERB_NOT_ALLOWED | This END
          BEGIN; SELECT 1; ROLLBACK                    | VERB_NOT_ALLOWED | dry run
          BEGIN; SELECT 1; COMMIT; SELECT 2            | VERB_NOT_ALLOWED | This COMMIT at line 1
          BEGIN; SELECT 1; COMMIT AND CHAIN            | VERB_NOT_ALLOWED | no options
          BEGIN; BEGIN; SELECT 1; COMMIT; COMMIT       | VERB_NOT_ALLOWED | This BEGIN
          START TRANSACTION READ ONLY; SELECT 1; COMMIT | VERB_NOT_ALLOWED | no options
          SELECT 1; COMMIT                             | VERB_NOT_ALLOWED | This COMMIT
          BEGIN SELECT 1; END                          | VERB_NOT_ALLOWED | BEGIN ATOMIC
          BEGIN ATOMIC SELECT 1;                       | VERB_NOT_ALLOWED | without an END
          BEGIN ATOMIC SELECT CASE WHEN a THEN 1 END   | VERB_NOT_ALLOWED | without an END
          BEGIN ATOMIC SELECT 1; END; SELECT 2         | VERB_NOT_ALLOWED | without an END
          BEGIN ATOMIC COMMIT; END                     | VERB_NOT_ALLOWED | This COMMIT
          BEGIN ATOMIC END                             | PLAN_FAILED      | no statement
          BEGIN; COMMIT                                | PLAN_FAILED      | no statement
          ; -- nothing                                 | PLAN_FAILED      | no statement
          SELECT 1; SELECT 'a; DROP TABLE t            | PLAN_FAILED      | column 18: the string
          SELECT `a; DROP TABLE t                      | PLAN_FAILED      | quoted name
          SELECT 1; /* a; DROP TABLE t                 | PLAN_FAILED      | column 11: the comment
          SELECT /*+ a; DROP TABLE t                   | PLAN_FAILED      | the hint
          """)
  void aBrokenScriptIsRefused(String sql, SqlRefusal.Reason reason, String cause) {
    assertThatExceptionOfType(SqlRefusal.class)
        .isThrownBy(() -> parser.split(sql))
        .withMessageContaining(cause)
        .matches(refusal -> refusal.reason() == reason);
  }

  @Test
  void aMebibyteOfAThousandStatementsIsWithinTheBudget() {
    String sql = "/* é */ INSERT INTO t VALUES " + "(1, 2.5, 'a;😀'), ".repeat(55) + "(0, 0, '')";
    List<String> statements = Collections.nCopies(1000, sql);

    assertThat(parser.split(String.join(";\n", statements)).statements()).isEqualTo(statements);
  }
}
