package io.junction.contract;

import java.time.Instant;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The auditor's report, and the body that explains a disagreement. */
public final class Audit {
  private Audit() {}

  /**
   * A table that Spark loaded and the gate had not admitted.
   *
   * @param denied whether the load was refused
   */
  public record Disagreement(
      long id,
      Instant at,
      String workspace,
      UUID statementId,
      String table,
      boolean denied,
      @Nullable String explanation) {}

  /**
   * {@code GET /v1/auditor}.
   *
   * @param cleanStreak the verdicts since the last one with an unseen table
   * @param missing the unmet conditions for ending shadow mode
   */
  public record Report(
      String mode,
      boolean measuring,
      @Nullable Instant firstHeartbeat,
      @Nullable Instant lastHeartbeat,
      long verdicts,
      long unmeasured,
      long cleanStreak,
      List<Disagreement> disagreements,
      boolean shadowMayEnd,
      List<String> missing) {}

  /** {@code POST /v1/auditor/disagreements/{id}/explain}; answers with the disagreement. */
  public record Explanation(String explanation) {}
}
