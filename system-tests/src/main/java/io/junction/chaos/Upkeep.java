package io.junction.chaos;

import io.junction.contract.ErrorCode;
import io.junction.contract.State;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;

/** What a short retention changes in a run. */
record Upkeep(Duration retention) {
  static final String INTERVAL = "JUNCTION_MAINTENANCE_INTERVAL";

  /** For the workers, so that every task runs many times in a few minutes. */
  static final Map<String, String> SETTINGS = Map.of(INTERVAL, "2");

  private static final Duration MAX_UNDO_DELAY = Duration.ofSeconds(60);
  private static final String MERGE_ON_READ =
      "'write.update.mode' = 'merge-on-read', 'write.delete.mode' = 'merge-on-read', 'write.merge.mode' = 'merge-on-read'";

  /** Dealt to the shared tables in turn, so that compaction meets every form of delete. */
  static final List<String> TABLE_PROPERTIES =
      List.of(
          "",
          "TBLPROPERTIES ('format-version' = '2', " + MERGE_ON_READ + ")",
          "TBLPROPERTIES ('format-version' = '3', " + MERGE_ON_READ + ")");

  /** Undos come at once, late enough to cross a compaction, or beyond the retention. */
  Duration undoDelay(Write write) {
    Duration delay = retention.multipliedBy(List.of(0, 1, 2, 5).get(write.id() % 4)).dividedBy(4);
    return delay.compareTo(MAX_UNDO_DELAY) < 0 ? delay : MAX_UNDO_DELAY;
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
