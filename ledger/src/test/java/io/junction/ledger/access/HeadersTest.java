package io.junction.ledger.access;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class HeadersTest {
  @ParameterizedTest
  @CsvSource({
    "Zo%C3%AB%20B, Zoë B",
    "ana+1@example.com, ana+1@example.com",
    "100%25, 100%",
    "ZoÃ«, Zoë",
    "%EF%BB%BFana, '\uFEFFana'"
  })
  void aNameIsPercentEncodedUtf8(String value, String name) {
    assertThat(Headers.decode("Junction-User", value)).isEqualTo(name);
  }

  @ParameterizedTest
  @ValueSource(strings = {"Zo%EB", "Zoë", "Zo%C3", "100%", "a%2", "%zz", "%FF%FEa%00"})
  void anythingElseIsRefused(String value) {
    assertThatThrownBy(() -> Headers.decode("Junction-User", value))
        .hasMessageContaining("Junction-User must be percent-encoded UTF-8");
  }
}
