package io.junction.local;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.junction.contract.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class BackupFileTest {
  private static final BackupFile.Contents CONTENTS =
      new BackupFile.Contents(BackupFile.FORMAT, Instant.EPOCH, "17", List.of("/w"), List.of());

  @TempDir Path root;

  @Test
  void noChangedOrMissingByteGetsThrough() throws IOException {
    Path file = write("warehouse/rows");
    assertThat(Files.getPosixFilePermissions(file))
        .isEqualTo(PosixFilePermissions.fromString("rw-------"));
    assertThat(BackupFile.unpack(file, root.resolve("whole"))).isEqualTo(CONTENTS);
    byte[] whole = Files.readAllBytes(file);

    for (int at = 0; at < whole.length; at++) {
      Path into = root.resolve("try" + at);
      Files.write(file, Arrays.copyOf(whole, at));
      assertThatThrownBy(() -> BackupFile.unpack(file, into)).hasMessageContaining("is damaged");
      byte[] changed = whole.clone();
      changed[at] ^= 4;
      Files.write(file, changed);
      try {
        // Some bytes, such as an entry's time, do not matter.
        assertThat(BackupFile.unpack(file, into)).isEqualTo(CONTENTS);
        assertThat(into.resolve("warehouse/rows")).hasContent("some rows");
      } catch (StackException refused) {
        assertThat(refused).hasMessageContaining("is damaged");
      }
    }
  }

  @Test
  void anEntryCannotLeaveItsDirectory() throws IOException {
    Path file = write("../outside");

    assertThatThrownBy(() -> BackupFile.unpack(file, root.resolve("into")))
        .hasMessageContaining("stray entry");
    assertThat(root.resolve("outside")).doesNotExist();
  }

  @Test
  void aBackupThatFailsLeavesNothing() {
    assertThatThrownBy(
            () ->
                BackupFile.write(
                    root.resolve("backup"),
                    entries -> entries.add("rows", out -> Files.copy(root.resolve("gone"), out))))
        .isInstanceOf(IOException.class);
    assertThat(root).isEmptyDirectory();
  }

  private Path write(String name) throws IOException {
    Path file = root.resolve("backup");
    BackupFile.write(
        file,
        entries -> {
          entries.add(BackupFile.CONTENTS, out -> out.write(Json.write(CONTENTS).getBytes(UTF_8)));
          entries.add(name, out -> out.write("some rows".getBytes(UTF_8)));
        });
    return file;
  }
}
