package io.junction.commit;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import io.junction.commit.ChangeSet.IndexChange;
import io.junction.commit.CommitChecks.Checked;
import io.junction.commit.rules.CallerRules;
import io.junction.contract.Json;
import io.junction.contract.Statement;
import io.junction.ledger.access.Caller;
import io.junction.ledger.index.Dataset;
import io.junction.ledger.operation.Driver;
import io.junction.ledger.operation.Event;
import io.junction.ledger.operation.Ledger;
import io.junction.ledger.operation.Opening;
import io.junction.ledger.operation.Operation;
import io.junction.ledger.operation.Operations;
import io.junction.protocol.Action;
import jakarta.inject.Inject;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.TreeSet;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.iceberg.MetadataUpdate;
import org.apache.iceberg.MetadataUpdateParser;

/** Gives a change its ledger entry: the caller's own, another engine's lease, or a new one. */
public final class Entries {
  /** Ratify takes over an entry that was opened for one request after this long. */
  public static final Duration LIFETIME = Duration.ofSeconds(20);

  private final Ledger ledger;
  private final Operations operations;
  private final IntentResolver resolver;

  @Inject
  Entries(Ledger ledger, Operations operations, IntentResolver resolver) {
    this.ledger = ledger;
    this.operations = operations;
    this.resolver = resolver;
  }

  /**
   * Stages a new table in the index. Only a live attempt can, so nothing is staged after the
   * verdict.
   *
   * @param lifetime that of the entry, if the caller has none yet
   */
  public Dataset stage(
      Caller caller, String fullName, Duration lifetime, Function<Operation, Dataset> stage) {
    return operations.transaction(
        () ->
            stage.apply(
                lock(
                    caller,
                    () ->
                        Opening.of(
                            caller,
                            "CREATE TABLE",
                            Action.CREATE_TABLE,
                            fullName,
                            null,
                            lifetime))));
  }

  /**
   * Changes the index and closes the entry, at once. A transaction's statement only stages the
   * change.
   */
  void closeWith(Caller caller, List<IndexChange> changes) {
    IndexChange first = changes.get(0);
    operations.transaction(
        () -> {
          Operation op =
              lock(
                  caller,
                  () ->
                      Opening.of(
                          caller,
                          first.verb(),
                          first.action(),
                          first.name(),
                          first.datasetId(),
                          LIFETIME));
          changes.forEach(change -> change.apply().run());
          if (!op.inTransaction()
              && !ledger.apply(
                  op.id(),
                  new Event.IndexChanged(op.attempt(), Proofs.indexChanged(first.note())))) {
            throw CallerRules.fenced();
          }
          return op;
        });
  }

  private Operation lock(Caller caller, Supplier<Opening> ifNone) {
    return caller instanceof Caller.Attempt attempt
        ? lockLive(attempt)
        : operations.open(ifNone.get());
  }

  /** The entry of an attempt that may still change something. Its transaction is locked first. */
  Operation lockLive(Caller.Attempt attempt) {
    UUID transactionId = attempt.op().transactionId();
    boolean wanted = transactionId == null || operations.lock(transactionId).mayRun();
    return Optional.of(operations.lock(attempt.op().id()))
        .filter(op -> wanted && op.mayCommit(attempt.number()))
        .orElseThrow(CallerRules::fenced);
  }

  /** The leases that a token's commit of rows to one table could belong to. */
  List<Operation> leasesFor(Caller.Member engine, List<Checked> tables) {
    Checked only = tables.get(0);
    if (tables.size() > 1 || only.base() == null || only.changesOnlyMetadata()) {
      return List.of();
    }
    return operations.openLeasesOn(only.table()).stream()
        .filter(op -> op.principal().equals(engine.subject().principal()) && op.live(op.attempt()))
        .filter(
            op ->
                op.driver() instanceof Driver.Lease lease
                    && lease.attributable()
                    && !lease.credentialUsed())
        .filter(op -> !op.committing() || !resolver.resolve(op.id()).known().committed())
        .toList();
  }

  /** A create has the entry under which it was staged. */
  Operation forCommit(Caller.Member caller, List<Checked> tables) {
    Checked first = tables.get(0);
    Dataset table = first.table();
    Commit commit = first.commit();
    if (commit.creates()) {
      return ledger.get(requireNonNull(table.operationId()));
    }
    boolean onlyMetadata = Checked.onlyMetadata(tables);
    Opening opening =
        Opening.of(
            caller instanceof Caller.Token engine ? EngineNames.named(engine, commit) : caller,
            tables.size() > 1 ? Statement.TRANSACTION : EngineVerbs.of(commit, first.replaces()),
            onlyMetadata ? Action.ALTER_TABLE : Action.WRITE_DATA,
            table.fullName(),
            table.id(),
            LIFETIME);
    return operations.open(
        onlyMetadata && tables.size() == 1 ? opening.describedAs(describe(commit)) : opening);
  }

  /** What the ledger shows in place of SQL. It has no property's value, which may be a secret. */
  private static String describe(Commit commit) {
    return commit.updates().stream()
        .map(
            update ->
                Json.read(MetadataUpdateParser.toJson(update), JsonNode.class)
                        .path("action")
                        .asText()
                    + subjectOf(update))
        .distinct()
        .collect(joining(", ", "-- ", ""));
  }

  private static String subjectOf(MetadataUpdate update) {
    if (update instanceof MetadataUpdate.SetSnapshotRef ref) {
      return " " + ref.name() + " to " + ref.snapshotId();
    } else if (update instanceof MetadataUpdate.RemoveSnapshotRef ref) {
      return " " + ref.name();
    } else if (update instanceof MetadataUpdate.SetProperties set) {
      return " " + new TreeSet<>(set.updated().keySet());
    } else if (update instanceof MetadataUpdate.RemoveProperties remove) {
      return " " + new TreeSet<>(remove.removed());
    }
    return "";
  }
}
