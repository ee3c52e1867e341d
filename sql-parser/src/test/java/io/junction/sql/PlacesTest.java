package io.junction.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.junction.sql.facts.Argument;
import io.junction.sql.facts.Name;
import io.junction.sql.facts.Place;
import io.junction.sql.facts.SqlRefusal;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** In each text, ‸ stands before the place that is meant. */
class PlacesTest {
  private static final SqlParser PARSER = SharedParser.PARSER;

  @Test
  void aColumnCountsCodePointsAndOnlyALineFeedEndsALine() {
    assertThat(Place.of("😀é x", 4)).isEqualTo(new Place(1, 4));
    assertThat(Place.of("a\r\n\n😀\rx", 7)).isEqualTo(new Place(3, 3));
    assertThat(new Place(3, 3).indexIn("a\r\n\n😀\rx", Place.START)).isEqualTo(7);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT '😀😀', 1 ‸2",
        "SELECT :a,\r\n  '😀' ‸2",
        "SELECT '😀',\n ‸reflect('a', 'b')",
        "SELECT '😀' FROM ‸parquet.`/tmp/x`",
        "SELECT '😀'; ‸SELECT 2",
        "CREATE TABLE t (a INT COMMENT '😀') COMMENT ‸:a",
        "CREATE TABLE `😀` LIKE s\nUSING iceberg ‸2"
      })
  void aRefusalHasItsPlace(String marked) {
    assertThatThrownBy(() -> PARSER.read(text(marked)))
        .isInstanceOfSatisfying(
            SqlRefusal.class,
            refusal -> {
              assertThat(refusal.place()).contains(place(marked));
              if (refusal.getMessage().contains(" at line ")) {
                assertThat(refusal).hasMessageContaining(" at " + place(marked) + ":");
              }
            });
  }

  @ParameterizedTest
  @ValueSource(strings = {"SELECT '😀';\nSELECT '😀', ‸'a", "SELECT '😀'; ‸ROLLBACK; SELECT 1"})
  void soHasThatOfAScript(String marked) {
    assertThatThrownBy(() -> PARSER.split(text(marked)))
        .isInstanceOfSatisfying(
            SqlRefusal.class, refusal -> assertThat(refusal.place()).contains(place(marked)));
  }

  @Test
  void aScriptKnowsWhereItsStatementsStart() {
    assertThat(
            PARSER.split("BEGIN ATOMIC SELECT '😀';  SELECT 2;\r\n\n -- c\nSELECT 3 END").starts())
        .containsExactly(new Place(1, 14), new Place(1, 27), new Place(3, 2));
  }

  @Test
  void aTableIsFoundWhereItIsATableAndAMarkerWhereItIsOne() {
    String table = "SELECT '😀', s.t /* FROM s.t */ FROM ‸S . `t` JOIN s.t";
    assertThat(PARSER.placeOf(text(table), Name.of("s", "t"))).contains(place(table));

    String marker = "SELECT ':b😀', :a, ‸:b, :b";
    assertThat(PARSER.placeOfMarker(text(marker), Set.of("b"))).contains(place(marker));
  }

  @Test
  void theEnginesPlaceIsTakenBackThroughValuesAndLists() {
    Map<String, List<String>> lists = Map.of("p2", List.of("a", "b"), "p3", List.of());
    Map<String, Argument> values =
        Map.of(
            "p1", new Argument("string", "😀😀😀\n😀"),
            "a", new Argument("integer", 10),
            "b", new Argument("integer", -200));
    String sql = "SELECT ?,x IN (?),y IN (?),'😀',z";
    String pasted =
        PARSER
            .engineText(sql, lists)
            .replace(":p1", "'😀😀😀\n😀'")
            .replace(":a", "10")
            .replace(":b", "-200");

    for (String name : List.of("x", "y", "z")) {
      assertThat(PARSER.placeOf(sql, lists, values, Place.of(pasted, pasted.indexOf(name))))
          .as("%s", name)
          .isEqualTo(Place.of(sql, sql.indexOf(name)));
    }
    assertThat(PARSER.placeOf(sql, lists, values, Place.of(pasted, pasted.indexOf("-200"))))
        .as("a value is at its marker")
        .isEqualTo(new Place(1, 16));
  }

  private static String text(String marked) {
    return marked.replace("‸", "");
  }

  private static Place place(String marked) {
    return Place.of(marked, marked.indexOf('‸'));
  }
}
