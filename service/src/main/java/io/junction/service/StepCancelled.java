package io.junction.service;

/** Thrown by a heartbeat once whoever runs the step has given up on it. */
public final class StepCancelled extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public StepCancelled(RuntimeException cause) {
    super(cause);
  }
}
