package io.junction.commit.past;

import io.junction.ledger.past.SnapshotRecords.Head;
import io.junction.ledger.past.SnapshotRecords.Row;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** What the ledger keeps of one table's past. */
public interface Archive {
  /** A snapshot and its ancestors, newest first, as far as they are recorded without a gap. */
  List<Row> ancestors(long snapshotId, int limit);

  /** The first recorded head of main that lasted beyond a time. */
  Optional<Head> firstHeadBeyond(long millis);

  /** Empty if the table keeps everything. */
  Optional<Duration> retention();
}
