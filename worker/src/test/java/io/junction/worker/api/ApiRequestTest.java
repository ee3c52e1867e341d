package io.junction.worker.api;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ApiRequestTest {
  @ParameterizedTest
  @ValueSource(longs = {1, 1_000_000_000_000_000_000L, Long.MAX_VALUE})
  void everyNumberOfTheRangeIsTaken(long number) {
    assertThat(ApiRequest.wholeNumber("n", Long.toString(number), 1, Long.MAX_VALUE))
        .isEqualTo(number);
  }

  @ParameterizedTest
  @ValueSource(strings = {"0", "-1", "+1", "1.0", "9223372036854775808", "18446744073709551617"})
  void anythingElseIsRefusedWithTheRange(String text) {
    assertThatThrownBy(() -> ApiRequest.wholeNumber("n", text, 1, Long.MAX_VALUE))
        .hasMessageContaining("\"n\" is a whole number from 1 to " + Long.MAX_VALUE);
  }
}
