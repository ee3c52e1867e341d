package io.junction.service.load;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.api.Test;

class ReceivedFileTest {
  @Test
  void aSweepTakesOnlyWhatNoRequestCanStillUse() throws IOException {
    ReceivedFile stray = received();
    Path directory = stray.path().getParent();
    Files.setLastModifiedTime(directory, FileTime.from(Instant.now().minus(Duration.ofDays(2))));
    Path used;
    try (ReceivedFile file = received()) {
      used = file.path();
      ReceivedFile.sweep();

      assertThat(directory).doesNotExist();
      assertThat(used).hasContent("abc");
      assertThat(file.sha256()).startsWith("ba7816bf8f01cfea");
    }
    assertThat(used.getParent()).doesNotExist();
  }

  private static ReceivedFile received() {
    return ReceivedFile.from(new ByteArrayInputStream("abc".getBytes(UTF_8)));
  }
}
