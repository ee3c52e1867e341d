package io.junction.ledger.operation;

import io.junction.contract.Overview;
import io.junction.ledger.access.Caller;
import io.junction.ledger.db.Database;
import jakarta.inject.Inject;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;

/** Sums up the entries that {@link History} would show the same caller. */
public final class Overviews {
  private static final int BUCKETS = 60;
  private static final int MAX_OPEN = 50;

  /** ROLLUP adds the whole window, as the first row. */
  private static final String CLOSED =
      """
      SELECT :start + make_interval(secs => coalesce(number, 0) * :width) AS start,
        count(*) FILTER (WHERE outcome = 'committed') AS committed,
        count(*) FILTER (WHERE outcome = 'no_op') AS no_op,
        count(*) FILTER (WHERE outcome = 'aborted') AS aborted,
        percentile_disc(0.5) WITHIN GROUP (ORDER BY millis) AS median_millis,
        percentile_disc(0.95) WITHIN GROUP (ORDER BY millis) AS p95_millis
      FROM generate_series(0, :buckets - 1) number LEFT JOIN (
        SELECT floor(extract(epoch FROM o.closed_at - :start) / :width)::int AS number, o.outcome,
          CASE WHEN o.workflow_id IS NOT NULL AND (o.script OR o.action <> 'transaction')
            THEN (extract(epoch FROM o.closed_at - o.created_at) * 1000)::bigint END AS millis
        FROM operations o WHERE <visible> AND o.parent_id IS NULL AND o.closed_at >= :start AND :end > o.closed_at) closed USING (number)
      GROUP BY ROLLUP (number) ORDER BY number NULLS FIRST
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
    Instant now = db.one(Instant.class, "SELECT clock_timestamp()");
    long width = (window.toSeconds() + BUCKETS - 1) / BUCKETS;
    Instant start = Instant.ofEpochSecond((now.getEpochSecond() / width + 1 - BUCKETS) * width);
    List<Overview.Bucket> closed = closed(caller, start, width);
    return new Overview(
        now,
        width,
        closed.get(0),
        closed.subList(1, closed.size()),
        history.countOpen(caller),
        history.oldestOpen(caller, MAX_OPEN),
        reports.ratify(caller).orElse(null),
        reports.census(caller).orElse(null));
  }

  private List<Overview.Bucket> closed(Caller caller, Instant start, long width) {
    Map<String, Object> values =
        Map.ofEntries(
            Map.entry("start", start.atOffset(ZoneOffset.UTC)),
            Map.entry("end", start.plusSeconds(BUCKETS * width).atOffset(ZoneOffset.UTC)),
            Map.entry("width", width),
            Map.entry("buckets", BUCKETS));
    return history.select(caller, Overview.Bucket.class, CLOSED, values);
  }
}
