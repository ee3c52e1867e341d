package io.junction.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import org.junit.jupiter.api.Test;

class ClassArchiveWarmUpTest {
  /** After a failure the script makes no archive, and every command is silently slower. */
  @Test
  void theStandInsAnswerPassesForASuccess() throws IOException {
    assertThat(ClassArchiveWarmUp.run()).isZero();
  }
}
