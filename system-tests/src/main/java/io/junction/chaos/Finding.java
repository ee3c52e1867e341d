package io.junction.chaos;

import io.junction.contract.Coded;
import io.junction.lab.Violation;
import java.util.Locale;

/** One violation that the checker found. */
record Finding(String kind, String detail) {
  /** What can be wrong between clients, rows and ledger. {@link Violation} has the rest. */
  enum Kind implements Coded {
    LOST_WRITE,
    DOUBLED_WRITE,
    /** Two writes that each add a row only if it is missing have both added it. */
    DOUBLED_ROW,
    /** Its client was told that it failed or was cancelled, and it is in the table. */
    DENIED_WRITE_LANDED,
    /** Some of its rows were written and others not. */
    TORN_WRITE,
    /** A row that its marks do not explain. */
    WRONG_ROW,
    UNREADABLE_TABLE,
    UNANSWERED,
    /** Sound SQL failed for good, though every fault passes. */
    NEEDLESS_FAILURE,
    /** The ledger does not say what a client was told. */
    WRONG_ANSWER,
    KEY_COMMITTED_TWICE,
    CLOSED_LATE;

    Finding found(String detail) {
      return new Finding(code(), detail);
    }
  }

  static Finding of(Violation violation) {
    return new Finding(violation.kind().name().toLowerCase(Locale.ROOT), violation.detail());
  }
}
