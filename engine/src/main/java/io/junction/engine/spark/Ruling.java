package io.junction.engine.spark;

import java.time.Duration;

/** How a statement may run, given Spark's recent stops. */
sealed interface Ruling {
  /** Its workspace had no part in a stop. */
  record Free() implements Ruling {}

  /** Its workspace is a suspect, so it runs only while no trial does. */
  record BetweenTrials() implements Ruling {}

  /** Its workspace is a suspect, and a write has yet to have its trial. */
  record AfterTrials() implements Ruling {}

  /** It runs while the other suspects wait, for that long at most. */
  record Trial(Duration limit) implements Ruling {}

  /** It stopped Spark, and runs no more. */
  record AtFault() implements Ruling {}

  /** The statements of its principal, or of its whole workspace, keep stopping Spark. */
  record HeldBack(boolean wholeWorkspace, int stops, Duration remaining) implements Ruling {}
}
