package io.junction.port.metadata;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class NamePatternTest {
  @ParameterizedTest
  @CsvSource({
    ", orders, true",
    "'', orders, true",
    "ORD%, orders, true",
    "%der, orders, false",
    "%r%s, orders, true",
    "order_, orders, true",
    "order_, order, false",
    "a\\_b, a_b, true",
    "a\\_b, axb, false",
    "a.*, abc, false",
    "_, 🙂, true"
  })
  void matchesAsLikeDoes(String pattern, String name, boolean matches) {
    assertThat(new NamePattern(pattern).matches(name)).isEqualTo(matches);
  }

  @Test
  void aNameIsNoPattern() {
    assertThat(NamePattern.exactly("a_b").matches("A_B")).isTrue();
    assertThat(NamePattern.exactly("a_b").matches("axb")).isFalse();
  }

  @Test
  void manyWildcardsEnd() {
    assertThat(new NamePattern("%a".repeat(60) + "b").matches("a".repeat(128))).isFalse();
  }
}
