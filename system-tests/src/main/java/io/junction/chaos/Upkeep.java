package io.junction.chaos;

import io.junction.contract.ErrorCode;
import io.junction.contract.State;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;

/** What a short retention changes in a run. */
record Upkeep(Duration retention, Duration maxUndoDelay) {
  static final String INTERVAL = "JUNCTION_MAINTENANCE_INTERVAL";

  /** For the workers, so that every task runs many times in a few minutes. */
  static final Map<String, String> SETTINGS = Map.of(INTERVAL, "2");

  /** Trim keeps a minute more while any transaction is open, and the readers' always are. */
  private static final Duration TRIM_LAG = Duration.ofMinutes(2);

  private static final String MERGE_ON_READ =
      "'write.update.mode' = 'merge-on-read', 'write.delete.mode' = 'merge-on-read', 'write.merge.mode' = 'merge-on-read'";

  /** Dealt to the shared tables in turn, so that compaction meets every form of delete. */
  static final List<String> TABLE_PROPERTIES =
      List.of(
          "",
          "TBLPROPERTIES ('format-version' = '2', " + MERGE_ON_READ + ")",
          "TBLPROPERTIES ('format-version' = '3', " + MERGE_ON_READ + ")");

  Upkeep(Duration retention) {
    this(retention, Duration.ofMinutes(3));
  }

  /** Undos come at once, late enough to cross a compaction, or well beyond the retention. */
  Duration undoDelay(Write write) {
    List<Duration> delays =
        List.of(
            Duration.ZERO,
            retention.dividedBy(4),
            retention.dividedBy(2),
            retention.multipliedBy(3).dividedBy(4),
            retention.plus(TRIM_LAG));
    return Collections.min(List.of(delays.get(write.id() % delays.size()), maxUndoDelay));
  }

  /**
   * An undo needs the snapshot before its write's, which was the head until that write landed. So
   * it may be refused as expired only once the retention has passed since the write began.
   */
  Answer judgeUndo(Answer answer, Instant writeBegan, Instant now) {
    boolean expired =
        answer.state() == State.FAILED
            && answer.failedWith(ErrorCode.CONFLICT)
            && now.isAfter(writeBegan.plus(retention));
    return expired ? answer.asExcused() : answer;
  }
}
