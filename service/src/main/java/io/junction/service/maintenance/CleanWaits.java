package io.junction.service.maintenance;

import static org.apache.commons.lang3.ObjectUtils.max;
import static org.apache.commons.lang3.ObjectUtils.min;

import io.junction.ledger.maintenance.Candidates.Candidate;
import java.time.Duration;
import java.time.Instant;

/**
 * How long a candidate stays.
 *
 * @param minAge from its writing. It is the time that an engine without a claim has to commit it
 * @param delay from its listing
 */
record CleanWaits(Duration minAge, Duration delay) {
  /** Lets a load that has just read the catalog's pointer open that file. A run sits this out. */
  static final Duration MIN_DELAY = Duration.ofSeconds(2);

  static final CleanWaits ERASING = new CleanWaits(Duration.ZERO, MIN_DELAY);

  static CleanWaits of(Duration retention, boolean onDemand) {
    return new CleanWaits(
        min(max(retention, Duration.ofSeconds(40)), Duration.ofDays(3)),
        onDemand ? MIN_DELAY : interval(retention));
  }

  /** The least time between two scheduled passes. */
  static Duration interval(Duration retention) {
    return min(max(retention.dividedBy(7), MIN_DELAY), Duration.ofDays(1));
  }

  /** The storage's clock may be ahead, but a file is no younger than its listing. */
  Instant dueAt(Candidate file) {
    return max(file.foundAt().plus(delay), min(file.modifiedAt(), file.foundAt()).plus(minAge));
  }
}
