package io.junction.chaos;

import java.util.Optional;
import java.util.Random;
import java.util.function.UnaryOperator;

/** A kind of write. A new one is listed in {@link Workload}, and the checker needs no change. */
interface WriteKind {
  /** The slots from 0 up to this exist in every shared table before the first write. */
  int SLOTS = 4;

  /**
   * Makes a write.
   *
   * @param shared picks one of the tables, made beforehand, that writes of this name share
   */
  Write next(int id, Random random, UnaryOperator<String> shared);

  /** A write that is sent right after one of this kind, to race it. */
  default Optional<Write> rival(Write first, int id) {
    return Optional.empty();
  }
}
