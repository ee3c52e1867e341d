package io.junction.bench;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class FiguresTest {
  @Test
  void percentilesAreByNearestRank() {
    assertThat(Timings.of(IntStream.rangeClosed(1, 40).mapToObj(i -> 41.0 - i).toList()))
        .isEqualTo(new Timings(40, 20, 38));
    assertThat(Timings.of(List.of(7.0))).isEqualTo(new Timings(1, 7, 7));
  }

  @Test
  void theTailMayBeTwiceTheRatioOfTheMedian() {
    assertThat(Figure.medianAndTail("w", new Timings(1, 100, 100), new Timings(1, 151, 300), 1.5))
        .map(Figure::met)
        .containsExactly(false, true);
    assertThat(Figure.atLeast("w", "writes/s", 10, 6.9, 0.7).met()).isFalse();
  }
}
