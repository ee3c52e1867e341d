package io.junction.spark.table;

import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.ValidationException;

/** Conflicts that another try of the same commit cannot mend. */
final class Conflicts {
  private Conflicts() {}

  /** Iceberg gives up and deletes the write's files. The worker runs the statement again. */
  static ValidationException runAgain(CommitFailedException conflict) {
    ValidationException stop = new ValidationException("The statement has to run again");
    stop.initCause(conflict);
    return stop;
  }
}
