package io.junction.spark;

import static org.assertj.core.api.Assertions.assertThat;

import io.junction.rows.RowSearch;
import java.util.List;
import java.util.stream.IntStream;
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
    ThreadLocal<RowSearch> search =
        ThreadLocal.withInitial(() -> new RowSearch(new LocalSpark(), seed));
    List<String> misses =
        IntStream.range(0, cases / CASES_PER_TABLE)
            .parallel()
            .mapToObj(table -> search.get().misses(table, CASES_PER_TABLE))
            .flatMap(List::stream)
            // A long run shows its misses as it goes.
            .peek(System.out::println)
            .toList();
    assertThat(misses).isEmpty();
  }
}
