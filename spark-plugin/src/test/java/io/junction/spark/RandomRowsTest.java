package io.junction.spark;

import static org.assertj.core.api.Assertions.assertThat;

import io.junction.rows.RowSearch;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/**
 * Queries and writes meet exactly the rows that their condition matches, and count them exactly.
 * The system properties {@code rows.seed} and {@code rows.cases} choose other or more cases.
 */
class RandomRowsTest {
  private static final int CASES_PER_TABLE = 5;

  @Test
  void statementsAgreeWithInlineValues() {
    long seed = Long.getLong("rows.seed", 1);
    int cases = Integer.getInteger("rows.cases", 100);
    System.out.println("Right rows: -Drows.seed=" + seed + " -Drows.cases=" + cases);
    RowSearch search = new RowSearch(new LocalSpark(), seed);
    List<String> misses = new ArrayList<>();
    for (int table = 0; table < cases / CASES_PER_TABLE; table++) {
      List<String> found = search.misses(table, CASES_PER_TABLE);
      // A long run shows its misses as it goes.
      found.forEach(System.out::println);
      misses.addAll(found);
    }
    assertThat(misses).isEmpty();
  }
}
