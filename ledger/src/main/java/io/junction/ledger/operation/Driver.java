package io.junction.ledger.operation;

import java.time.Duration;

/** Who drives an operation to its end. Ratify takes over once that is gone. */
public sealed interface Driver {
  /** One of Junction's write workflows. */
  record Workflow(String id) implements Driver {}

  /**
   * Another engine that opened the entry before its commit. The API calls this a claim.
   *
   * @param openedSequence the table's last sequence number when the entry opened
   * @param attributable whether the engine commits through the face
   * @param credentialUsed whether it has come to the face with the lease's credential, and so is
   *     fully fenced
   */
  record Lease(Duration lifetime, long openedSequence, boolean attributable, boolean credentialUsed)
      implements Driver {}

  /** Another engine's request, for which the face opened the entry. */
  record Engine() implements Driver {}

  /** Junction itself: a void, a purge or a task of upkeep. */
  @SuppressWarnings("JavaLangClash") // Always written with its interface's name.
  record System() implements Driver {
    /** How long such an entry lasts after it is renewed. */
    public static final Duration LIFETIME = Duration.ofSeconds(20);
  }

  default boolean isOtherEngine() {
    return this instanceof Engine || this instanceof Lease;
  }
}
