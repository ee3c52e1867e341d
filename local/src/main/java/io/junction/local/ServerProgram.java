package io.junction.local;

import java.io.IOException;
import java.time.Duration;

/** What a {@link Child} runs, and how to tell that it is up. */
public interface ServerProgram {
  /** Prepares whatever a start needs, and gives the command. Called before every start. */
  ProcessBuilder command() throws IOException;

  /** Whether it serves requests now. Answers within seconds, and never throws. */
  boolean ready();

  /** The signal that asks it to shut down cleanly. */
  default String stopSignal() {
    return "TERM";
  }

  /** How long a clean shutdown may take. */
  default Duration stopTimeout() {
    return Duration.ofSeconds(10);
  }
}
