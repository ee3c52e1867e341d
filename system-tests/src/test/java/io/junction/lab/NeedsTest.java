package io.junction.lab;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.junit.jupiter.api.Test;

class NeedsTest {
  @Test
  void aMissingProgramSkipsATestExceptInCi() {
    List<String> programs = List.of("sh", "no-such-program");

    assertThat(Needs.Check.verdict("an example", List.of("sh"), true).isDisabled()).isFalse();
    assertThat(Needs.Check.verdict("an example", programs, false))
        .matches(result -> result.isDisabled())
        .matches(result -> result.getReason().orElseThrow().contains("no-such-program"));
    assertThatThrownBy(() -> Needs.Check.verdict("an example", programs, true))
        .hasMessageContaining("no-such-program");
  }
}
