package io.junction.face;

import io.javalin.http.Context;
import io.junction.commit.ChangeSet;
import io.junction.commit.Commit;
import io.junction.commit.CommitResult;
import io.junction.commit.Committer;
import io.junction.commit.Refusals;
import io.junction.commit.rules.CallerRules;
import io.junction.contract.JunctionException;
import io.junction.ledger.access.Caller;
import io.junction.ledger.index.Dataset;
import io.junction.ledger.operation.Turns;
import io.micrometer.core.instrument.MeterRegistry;
import jakarta.inject.Inject;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.rest.requests.UpdateTableRequest;

/**
 * Turns a request to commit into a change set. Whatever refuses it here, be it authentication or a
 * name, goes through {@link Refusals} as the committer's own refusals do.
 */
final class TableCommits {
  private final Callers callers;
  private final Lookups lookups;
  private final TableCreates creates;
  private final Turns turns;
  private final Committer committer;
  private final EngineWrites engineWrites;
  private final Refusals refusals;
  private final AppendQueue appends;
  private final MeterRegistry metrics;

  @Inject
  TableCommits(
      Callers callers,
      Lookups lookups,
      TableCreates creates,
      Turns turns,
      Committer committer,
      EngineWrites engineWrites,
      Refusals refusals,
      AppendQueue appends,
      MeterRegistry metrics) {
    this.callers = callers;
    this.lookups = lookups;
    this.creates = creates;
    this.turns = turns;
    this.committer = committer;
    this.engineWrites = engineWrites;
    this.refusals = refusals;
    this.appends = appends;
    this.metrics = metrics;
  }

  TableMetadata commit(Context http) {
    Commit commit = Commit.of(Exchange.body(http, UpdateTableRequest.class));
    return serve(
        http,
        List.of(commit),
        exchange -> commit(exchange, () -> exchange.address(Dataset.Kind.TABLE), commit));
  }

  /** Authenticates a request for these commits and has them landed. Gives the first table. */
  TableMetadata serve(Context http, List<Commit> commits, Function<Exchange, CommitResult> land) {
    Caller.Member caller;
    try {
      caller = callers.authenticate(http);
    } catch (JunctionException e) {
      Optional<UUID> workspace = e.refusal() ? callers.formerWorkspaceOf(http) : Optional.empty();
      return answer(refusals.refuseUnauthenticated(workspace, commits, e));
    }
    TableMetadata table =
        callers.serve(new Exchange(http, caller), true, exchange -> answer(land.apply(exchange)));
    return caller instanceof Caller.Attempt attempt
        ? TableReads.trimmed(
            attempt.op(), commits.get(0).lastSnapshot().map(Snapshot::snapshotId), table)
        : table;
  }

  CommitResult commit(Exchange exchange, Supplier<Lookups.Address> address, Commit commit) {
    Caller.Member caller = exchange.caller();
    try {
      CallerRules.requireWriter(caller);
      Lookups.Address at = address.get();
      if (commit.creates()) {
        return creates.commit(caller, at, commit);
      }
      Dataset table = lookups.dataset(caller, at, Dataset.Kind.TABLE);
      Commit inPlace = ProposedLocations.droppedFrom(commit);
      if (caller instanceof Caller.Token engine) {
        return engineWrites.commit(engine, table, inPlace, exchange.wasHeld());
      }
      List<Long> read =
          caller instanceof Caller.Attempt attempt && attempt.op().readsTarget()
              ? turns.headsRead(attempt.op().id(), attempt.number(), table)
              : List.of();
      ChangeSet changes = ChangeSet.of(table, read, inPlace);
      return exchange.wasHeld()
          ? committer.judgeHeld(caller, changes)
          : committer.commit(caller, changes);
    } catch (RuntimeException e) {
      return refusals.refuse(caller, List.of(commit), e);
    } finally {
      if (caller instanceof Caller.Attempt attempt) {
        appends.afterCommit(AppendQueue.Append.of(attempt));
      }
    }
  }

  private TableMetadata answer(CommitResult result) {
    if (result instanceof CommitResult.Conflict || result instanceof CommitResult.Refused) {
      String kind = result instanceof CommitResult.Conflict ? "conflict" : "refused";
      metrics.counter("junction.fence.refusals", "kind", kind).increment();
    }
    return result.orThrow().tables().get(0);
  }
}
