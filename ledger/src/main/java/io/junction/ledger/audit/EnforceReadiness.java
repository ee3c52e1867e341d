package io.junction.ledger.audit;

import io.junction.contract.Audit;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;

/** Whether shadow mode may end. Silence never passes: each condition needs stored evidence. */
final class EnforceReadiness {
  private static final Duration MIN_SHADOW_TIME = Duration.ofDays(14);
  private static final Duration RECENT = Duration.ofDays(1);
  private static final int MIN_CLEAN_STREAK = 500;

  private EnforceReadiness() {}

  static Audit.Report report(
      Auditor.Mode mode, AuditLog.Totals totals, List<Audit.Disagreement> disagreements) {
    List<String> missing = new ArrayList<>();
    Instant lastMeasured = totals.lastMeasured();
    boolean measuring =
        mode != Auditor.Mode.OFF
            && lastMeasured != null
            && lastMeasured.plus(RECENT).isAfter(totals.readAt());
    if (!measuring) {
      missing.add(
          mode == Auditor.Mode.OFF
              ? "The auditor is off."
              : "No heartbeat of the last 24 hours has a verdict.");
    }
    Instant first = totals.firstHeartbeat();
    Duration age = first == null ? Duration.ZERO : Duration.between(first, totals.readAt());
    if (age.compareTo(MIN_SHADOW_TIME) < 0) {
      missing.add(
          "%s of %s days have passed since the first heartbeat."
              .formatted(age.toDays(), MIN_SHADOW_TIME.toDays()));
    }
    if (totals.cleanStreak() < MIN_CLEAN_STREAK) {
      missing.add(
          "%s of %s verdicts in a row had no unseen table."
              .formatted(totals.cleanStreak(), MIN_CLEAN_STREAK));
    }
    if (totals.unexplained() > 0) {
      missing.add("Disagreements without an explanation: " + totals.unexplained() + ".");
    }
    return new Audit.Report(
        mode.code(),
        measuring,
        first,
        totals.lastHeartbeat(),
        totals.verdicts(),
        totals.unmeasured(),
        totals.cleanStreak(),
        disagreements,
        missing.isEmpty(),
        missing);
  }
}
