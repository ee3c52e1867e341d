package io.junction.ledger.operation;

import io.junction.contract.Text;
import io.junction.ledger.access.Caller;
import io.junction.ledger.index.Dataset;
import io.junction.protocol.Action;
import java.time.Duration;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A new entry that no workflow drives.
 *
 * @param by another engine's token, or Junction itself
 * @param description what it changes, in a line that stands in for its SQL
 * @param lifetime how long it lasts before ratify takes it over
 */
public record Opening(
    Caller by,
    Driver driver,
    String verb,
    Action action,
    String target,
    @Nullable UUID datasetId,
    @Nullable String description,
    Duration lifetime) {
  public static Opening of(
      Caller by,
      String verb,
      Action action,
      String target,
      @Nullable UUID datasetId,
      Duration lifetime) {
    return new Opening(
        by,
        by instanceof Caller.System ? new Driver.System() : new Driver.Engine(),
        verb,
        action,
        target,
        datasetId,
        null,
        lifetime);
  }

  public static Opening lease(Caller.Token by, Dataset table, Driver.Lease lease) {
    return new Opening(
        by,
        lease,
        "COMMIT",
        Action.WRITE_DATA,
        table.fullName(),
        table.id(),
        null,
        lease.lifetime());
  }

  public Opening describedAs(String line) {
    return new Opening(
        by,
        driver,
        verb,
        action,
        target,
        datasetId,
        Text.shorten(Text.oneLine(line), 2_000),
        lifetime);
  }

  public UUID workspaceId() {
    return by instanceof Caller.System system
        ? system.workspaceId()
        : token().subject().workspace().id();
  }

  public String principal() {
    return by instanceof Caller.System ? "junction" : token().subject().principal();
  }

  String writer() {
    return by instanceof Caller.System system ? system.task() : "engine";
  }

  /** The engine's name, as its HTTP client gave it. */
  @Nullable String engine() {
    return by instanceof Caller.Token token ? token.name() : null;
  }

  private Caller.Token token() {
    return (Caller.Token) by;
  }
}
