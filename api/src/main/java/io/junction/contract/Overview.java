package io.junction.contract;

import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * {@code GET /v1/overview}: how the writes that the caller may see have fared.
 *
 * @param at PostgreSQL's time, against which to measure ages
 * @param total the whole window
 * @param buckets the window in equal parts, oldest first; the last one is still filling
 * @param open the oldest open entries, without their SQL
 * @param ratify null until one has been applied
 * @param census null until one has run
 */
public record Overview(
    Instant at,
    long bucketSeconds,
    Bucket total,
    List<Bucket> buckets,
    long openCount,
    List<Statement> open,
    @Nullable LastRatify ratify,
    @Nullable LastCensus census) {

  /**
   * The entries that closed in a span of time. Latency runs from opening to closing, and leaves out
   * other engines' entries; it is null when none is left.
   */
  public record Bucket(
      Instant start,
      long committed,
      long noOp,
      long aborted,
      @Nullable Long medianMillis,
      @Nullable Long p95Millis) {}

  /** The last applied ratify. A figure that the caller may not see is null. */
  public record LastRatify(
      Instant at,
      @Nullable Long settled,
      @Nullable Long leftOpen,
      @Nullable Boolean breakerTripped) {}

  /** The last census. A figure that the caller may not see is null. */
  public record LastCensus(
      Instant at, @Nullable Long matched, @Nullable Long orphans, @Nullable Long phantoms) {}
}
