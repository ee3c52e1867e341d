package io.junction.service.maintenance;

import static org.assertj.core.api.Assertions.assertThat;

import io.junction.contract.MaintenanceTask;
import io.junction.ledger.maintenance.MaintenanceQueue;
import io.junction.ledger.maintenance.Policy;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

class HealthAdviceTest {
  private static final Policy USUAL = new Policy(Duration.ofDays(7), true);
  private static final MaintenanceQueue.Status MAINTAINED =
      new MaintenanceQueue.Status(Instant.EPOCH, null);
  private static final FileCounts.Counts SCATTERED = new FileCounts.Counts(101, 101, 0, 1000, 100);

  @Test
  void aTableThatIsLookedAfterOrSmallNeedsNothing() {
    assertThat(
            new HealthAdvice(USUAL, MaintenanceTask.all(), MAINTAINED)
                .on(new FileCounts.Counts(1, 1, 0, 1000, 0), 1000))
        .isEmpty();
    assertThat(
            new HealthAdvice(new Policy(null, false), List.of(), MAINTAINED)
                .on(new FileCounts.Counts(500, 500, 9, 1000, 99), 99))
        .isEmpty();
  }

  @Test
  void aNeglectedTableGetsTheRemedyForItsCause() {
    assertThat(new HealthAdvice(USUAL, MaintenanceTask.all(), MAINTAINED).on(SCATTERED, 1))
        .singleElement()
        .asString()
        .contains("says why");
    assertThat(new HealthAdvice(new Policy(null, false), List.of(), MAINTAINED).on(SCATTERED, 100))
        .satisfiesExactly(
            files -> assertThat(files).contains("--maintenance on"),
            snapshots -> assertThat(snapshots).contains("--retention"));
    assertThat(new HealthAdvice(USUAL, List.of(), MAINTAINED).on(SCATTERED, 100))
        .hasSize(2)
        .allMatch(advice -> advice.contains("read-only"));
    assertThat(
            new HealthAdvice(
                    USUAL,
                    MaintenanceTask.all(),
                    new MaintenanceQueue.Status(null, "trim (internal)"))
                .on(SCATTERED, 1))
        .satisfiesExactly(
            failure -> assertThat(failure).contains("trim (internal)"),
            files -> assertThat(files).contains("after a write"));
  }
}
