package io.junction.ledger.audit;

import static org.assertj.core.api.Assertions.assertThat;

import io.junction.contract.Audit;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class EnforceReadinessTest {
  private static final Instant NOW = Instant.parse("2026-01-31T00:00:00Z");

  @ParameterizedTest
  @CsvSource({
    "SHADOW, 336, 23, 500, 0, ",
    "OFF,    336, 23, 500, 0, The auditor is off.",
    "SHADOW, 336, 24, 500, 0, No heartbeat of the last 24 hours has a verdict.",
    "SHADOW, 335, 23, 500, 0, 13 of 14 days have passed since the first heartbeat.",
    "SHADOW, 336, 23, 499, 0, 499 of 500 verdicts in a row had no unseen table.",
    "SHADOW, 336, 23, 500, 1, Disagreements without an explanation: 1."
  })
  void eachConditionAloneKeepsShadowMode(
      Auditor.Mode mode, int firstHours, int lastHours, int streak, int unexplained, String why) {
    Instant first = NOW.minus(Duration.ofHours(firstHours));
    Instant lastMeasured = NOW.minus(Duration.ofHours(lastHours));
    AuditLog.Totals totals =
        new AuditLog.Totals(first, NOW, lastMeasured, 900, 0, streak, unexplained, NOW);

    Audit.Report report = EnforceReadiness.report(mode, totals, List.of());

    assertThat(report.missing()).isEqualTo(Stream.ofNullable(why).toList());
    assertThat(report.shadowMayEnd()).isEqualTo(why == null);
  }

  @Test
  void silenceNeverPasses() {
    AuditLog.Totals nothing = new AuditLog.Totals(null, null, null, 0, 0, 0, 0, NOW);

    Audit.Report report = EnforceReadiness.report(Auditor.Mode.SHADOW, nothing, List.of());

    assertThat(report.shadowMayEnd()).isFalse();
    assertThat(report.missing()).hasSize(3);
  }
}
