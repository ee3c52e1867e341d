package io.junction.local;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;

/** A shell script as a server. It is ready once it has made the file {@code ready}. */
record FakeServer(Path directory, String script) implements ServerProgram {
  /** Has a descendant, like PostgreSQL, and notes a clean shutdown. */
  static FakeServer wellBehaved(Path directory) {
    return new FakeServer(
        directory, "sleep 600 & trap 'kill $!; touch drained; exit 0' TERM; touch ready; wait");
  }

  Child child() {
    return new Child("fake", this, directory.resolve("fake.log"));
  }

  @Override
  public ProcessBuilder command() throws IOException {
    Files.deleteIfExists(directory.resolve("ready"));
    return new ProcessBuilder("sh", "-c", script).directory(directory.toFile());
  }

  @Override
  public boolean ready() {
    return Files.exists(directory.resolve("ready"));
  }

  @Override
  public Duration stopTimeout() {
    return Duration.ofSeconds(2);
  }
}
