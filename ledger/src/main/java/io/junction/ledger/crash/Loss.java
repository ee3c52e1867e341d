package io.junction.ledger.crash;

import java.time.Duration;
import java.util.UUID;

/**
 * A statement that was running when Spark stopped, or that Spark was left with.
 *
 * @param statementId a write's operation, or a hash of a query and its principal
 * @param stop the same for all statements that one stop cut short
 * @param ranMillis how long the statement had run by then
 * @param awaitsTrial whether it is a write that will run again, and has not yet
 * @param unconfirmed whether Spark was left with it lately, and no stop is known to have followed
 * @param cleared whether it has since run to its end
 */
public record Loss(
    UUID statementId,
    String stop,
    UUID workspaceId,
    String principal,
    long ranMillis,
    long ageMillis,
    boolean awaitsTrial,
    boolean unconfirmed,
    boolean cleared) {
  public Duration ran() {
    return Duration.ofMillis(ranMillis);
  }

  public Duration age() {
    return Duration.ofMillis(ageMillis);
  }

  public boolean sameWorkspace(Loss other) {
    return workspaceId.equals(other.workspaceId);
  }

  public boolean samePrincipal(Loss other) {
    return sameWorkspace(other) && principal.equals(other.principal);
  }
}
