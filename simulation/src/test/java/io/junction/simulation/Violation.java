package io.junction.simulation;

/** A broken promise. It is an error, so that no handler in the real code takes it for a fault. */
final class Violation extends AssertionError {
  /** The README's five, and that an open entry resolves by itself. */
  enum Promise {
    ONCE,
    TRUTH,
    SIGNED,
    NOTHING_HALF_MADE,
    GOVERNED,
    SETTLES
  }

  private static final long serialVersionUID = 1L;

  Violation(Promise promise, String detail) {
    super(promise + ": " + detail);
  }
}
