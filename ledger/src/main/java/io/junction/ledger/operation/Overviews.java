package io.junction.ledger.operation;

import io.junction.contract.Overview;
import io.junction.ledger.access.Caller;
import io.junction.ledger.db.Database;
import jakarta.inject.Inject;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Sums up the entries that {@link History} would show the same caller. */
public final class Overviews {
  private static final int BUCKETS = 60;
  private static final int MAX_OPEN = 50;

  /** ROLLUP adds the whole window, as the row without a number. */
  private static final String CLOSED =
      """
      SELECT number,
        count(*) FILTER (WHERE outcome = 'committed') AS committed,
        count(*) FILTER (WHERE outcome = 'no_op') AS no_op,
        count(*) FILTER (WHERE outcome = 'aborted') AS aborted,
        percentile_disc(0.5) WITHIN GROUP (ORDER BY millis) AS median,
        percentile_disc(0.95) WITHIN GROUP (ORDER BY millis) AS p95
      FROM (
        SELECT floor(extract(epoch FROM o.closed_at - :start) / :width)::int AS number, o.outcome,
          CASE WHEN o.workflow_id IS NOT NULL
            THEN (extract(epoch FROM o.closed_at - o.created_at) * 1000)::bigint END AS millis
        FROM operations o WHERE <visible> AND o.closed_at >= :start AND :end > o.closed_at) closed
      GROUP BY ROLLUP (number)
      """;

  private final Database db;
  private final History history;
  private final UpkeepReports reports;

  @Inject
  public Overviews(Database db, History history, UpkeepReports reports) {
    this.db = db;
    this.history = history;
    this.reports = reports;
  }

  /**
   * The window up to now. Buckets start at multiples of their width, so that they hold still from
   * one look to the next.
   */
  public Overview of(Caller caller, Duration window) {
    Instant now = db.query(h -> h.select("SELECT clock_timestamp()").mapTo(Instant.class).one());
    long width = (window.toSeconds() + BUCKETS - 1) / BUCKETS;
    Instant start = Instant.ofEpochSecond((now.getEpochSecond() / width + 1 - BUCKETS) * width);
    List<Overview.Bucket> buckets = new ArrayList<>();
    for (int number = 0; number < BUCKETS; number++) {
      buckets.add(new Overview.Bucket(start.plusSeconds(number * width), 0, 0, 0, null, null));
    }
    Overview.Bucket total = buckets.get(0);
    for (Numbered row : closed(caller, start, width)) {
      if (row.number() == null) {
        total = row.bucket();
      } else {
        buckets.set(row.number(), row.bucket());
      }
    }
    return new Overview(
        now,
        width,
        total,
        buckets,
        history.countOpen(caller),
        history.oldestOpen(caller, MAX_OPEN),
        reports.ratify(caller).orElse(null),
        reports.census(caller).orElse(null));
  }

  private record Numbered(@Nullable Integer number, Overview.Bucket bucket) {}

  private List<Numbered> closed(Caller caller, Instant start, long width) {
    return db.query(
        h ->
            History.visibleTo(caller, h.createQuery(CLOSED))
                .bind("start", start.atOffset(ZoneOffset.UTC))
                .bind("end", start.plusSeconds(BUCKETS * width).atOffset(ZoneOffset.UTC))
                .bind("width", width)
                .map(
                    (row, context) ->
                        new Numbered(
                            row.getObject("number", Integer.class),
                            new Overview.Bucket(
                                start.plusSeconds(row.getInt("number") * width),
                                row.getLong("committed"),
                                row.getLong("no_op"),
                                row.getLong("aborted"),
                                row.getObject("median", Long.class),
                                row.getObject("p95", Long.class))))
                .list());
  }
}
