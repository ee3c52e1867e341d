package io.junction.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.junction.sql.facts.SqlRefusal;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ListParametersTest {
  private static final SqlParser PARSER = SharedParser.PARSER;
  private static final Map<String, List<String>> LISTS =
      Map.of("two", List.of("a", "b"), "none", List.of());

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          x IN (:two)                        | x IN (:a, :b)
          '😀' IN (1, :two, :n) OR ':two' = y | '😀' IN (1, :a, :b, :n) OR ':two' = y
          x IN (:none)                       | (x IN (NULL) AND FALSE)
          y OR NOT x + 1 IN (:none) AND z    | y OR NOT (x + 1 IN (NULL) AND FALSE) AND z
          :n NOT IN (:none, :none)           | (:n NOT IN (NULL) OR TRUE)
          x IN (:none, 1, :none, 2, :none)   | x IN (1, 2)
          (x IN (:none)) IN (:none)          | (((x IN (NULL) AND FALSE)) IN (NULL) AND FALSE)
          x LIKE ANY (:two)                  | x LIKE ANY (:a, :b)
          x NOT LIKE ANY (:none)             | (x NOT LIKE ANY (NULL) AND FALSE)
          x LIKE ALL (:none)                 | (x LIKE ALL (NULL) OR TRUE)
          array_contains(:two, x)            | array_contains(array(:a, :b), x)
          x IN (:two[0], size(:none))        | x IN (array(:a, :b)[0], size(array()))
          x IN (SELECT explode(:two))        | x IN (SELECT explode(array(:a, :b)))
          """)
  void aListBecomesMarkersThatStillParse(String condition, String expected) {
    String text = PARSER.engineText("DELETE FROM t WHERE " + condition, LISTS);

    assertThat(text).isEqualToIgnoringWhitespace("DELETE FROM t WHERE " + expected);
    assertThat(PARSER.read(text).namedMarkers()).isSubsetOf("a", "b", "n");
  }

  @Test
  void aNegativeItemCannotBeginAComment() {
    assertThat(PARSER.engineText("SELECT 1-:two[0]", LISTS))
        .isEqualTo("SELECT 1- array( :a , :b ) [0]");
  }

  @Test
  void theItemsAreCountedAtEachUse() {
    Map<String, List<String>> half =
        Map.of("l", Collections.nCopies(EngineText.MAX_ITEMS / 2, "a"));

    assertThat(PARSER.engineText("SELECT :l, :l", half)).startsWith("SELECT array( :a , :a");
    assertThatThrownBy(() -> PARSER.engineText("SELECT :l, :l, :l", half))
        .isInstanceOfSatisfying(
            SqlRefusal.class, e -> assertThat(e.reason()).isEqualTo(SqlRefusal.Reason.TOO_LARGE))
        .hasMessageContaining("10000 values");
  }
}
