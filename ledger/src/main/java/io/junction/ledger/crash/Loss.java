package io.junction.ledger.crash;

import java.time.Duration;
import java.util.UUID;

/**
 * A statement that was running when Spark stopped.
 *
 * @param statementId a write's operation, or a hash of a query and its principal
 * @param stop the same for all statements that one stop cut short
 * @param ranMillis how long the statement had run by then
 * @param awaitsTrial whether it is a write that will run again, and has not yet
 */
public record Loss(
    UUID statementId,
    String stop,
    UUID workspaceId,
    String principal,
    long ranMillis,
    long ageMillis,
    boolean awaitsTrial) {
  public Duration ran() {
    return Duration.ofMillis(ranMillis);
  }

  public Duration age() {
    return Duration.ofMillis(ageMillis);
  }

  public boolean samePrincipal(Loss other) {
    return workspaceId.equals(other.workspaceId) && principal.equals(other.principal);
  }
}
