package io.junction.worker;

import static org.assertj.core.api.Assertions.assertThat;

import io.junction.contract.Coded;
import io.junction.contract.ErrorCode;
import io.junction.worker.settings.SettingsParser;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

/** The reference pages say what the code does. */
class ReferenceDocsTest {
  @Test
  void theSettingsPageListsEverySetting() throws IOException {
    assertThat(Files.readString(Path.of("../docs/settings.md")))
        .contains(SettingsParser.reference());
  }

  @Test
  void theErrorsPageListsEveryCode() throws IOException {
    assertThat(Files.readAllLines(Path.of("../docs/errors.md")))
        .containsAll(
            Coded.known(ErrorCode.class)
                .map(
                    code ->
                        "| `%s` | %s | %s | %s |"
                            .formatted(
                                code.code(),
                                code.status(),
                                code.retryable() ? "yes" : "no",
                                code.meaning()))
                .toList());
  }
}
