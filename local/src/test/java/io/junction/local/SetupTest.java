package io.junction.local;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a stack checks and keeps before any child starts. */
class SetupTest {
  @TempDir Path directory;

  @Test
  void oneDirectoryHoldsOneStackAtATime() throws IOException {
    try (DataDirectory first = DataDirectory.open(directory)) {
      assertThatThrownBy(() -> DataDirectory.open(first.root()))
          .hasMessageContaining("already running");

      ProcessBuilder up =
          Programs.java(
              List.of(), System.getProperty("java.class.path"), LocalMain.class.getName());
      up.command().addAll(List.of("up", "--dir", directory.toString(), "--port", "0"));
      Programs.Result second = Programs.run(up);
      assertThat(second.status()).isEqualTo(1);
      assertThat(second.output())
          .contains("already running", "process " + ProcessHandle.current().pid())
          .hasLineCount(1);
    }
    DataDirectory.open(directory).close();
  }

  @Test
  void aFileCannotBeTheDirectory() throws IOException {
    Path file = Files.createFile(directory.resolve("file"));
    assertThatThrownBy(() -> DataDirectory.open(file)).hasMessageContaining("is not a directory");
  }

  @Test
  void secretsArePrivateAndLast() throws IOException {
    try (DataDirectory data = DataDirectory.open(directory)) {
      Secrets first = Secrets.of(data).withOwnerToken("owner").saveIn(data);
      assertThat(Secrets.of(data)).isEqualTo(first);
      assertThat(Files.getPosixFilePermissions(directory.resolve("secrets.json")))
          .isEqualTo(PosixFilePermissions.fromString("rw-------"));
    }
  }

  @Test
  void aTakenApiPortIsNamed() throws IOException {
    try (ServerSocket taken = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      assertThatThrownBy(() -> Ports.usual(taken.getLocalPort(), notice -> {}))
          .hasMessageContainingAll("Port " + taken.getLocalPort(), "--port");
    }
  }

  @Test
  void theWorkerGetsSettingsButNotAClientsToken() {
    Map<String, String> environment =
        Map.of(
            "JUNCTION_RATIFY_INTERVAL", "5", "JUNCTION_TOKEN", "t", "JUNCTION_URL", "u", "A", "b");
    assertThat(Up.workerSettings(environment)).isEqualTo(Map.of("JUNCTION_RATIFY_INTERVAL", "5"));
  }
}
