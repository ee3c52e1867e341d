package io.junction.engine;

import java.util.UUID;

/** The part of a {@link QueryEngine} that those need who clean up after an attempt. */
@FunctionalInterface
public interface SessionStopper {
  /** Ends a session and interrupts what runs in it, without waiting. Any worker can do this. */
  void stop(UUID session);
}
