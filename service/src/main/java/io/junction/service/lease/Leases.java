package io.junction.service.lease;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.junction.commit.IntentResolver;
import io.junction.commit.upstream.UpstreamCommits;
import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.contract.OperationRequests;
import io.junction.contract.Outcome;
import io.junction.contract.Proof;
import io.junction.contract.Statement;
import io.junction.contract.StatementError;
import io.junction.contract.Text;
import io.junction.contract.Waiting;
import io.junction.ledger.access.Caller;
import io.junction.ledger.access.Privilege;
import io.junction.ledger.access.Rights;
import io.junction.ledger.access.Secret;
import io.junction.ledger.access.Subject;
import io.junction.ledger.db.Database;
import io.junction.ledger.index.Dataset;
import io.junction.ledger.operation.Attempts;
import io.junction.ledger.operation.Driver;
import io.junction.ledger.operation.Event;
import io.junction.ledger.operation.History;
import io.junction.ledger.operation.Ledger;
import io.junction.ledger.operation.Opening;
import io.junction.ledger.operation.Operation;
import io.junction.ledger.operation.Operations;
import io.junction.ledger.operation.TableIndex;
import io.junction.service.dataset.Tables;
import jakarta.inject.Inject;
import java.time.Duration;
import java.util.UUID;
import org.apache.iceberg.Snapshot;
import org.jdbi.v3.core.JdbiException;
import org.jspecify.annotations.Nullable;

/**
 * The leases that other engines open, renew and close themselves, and the entries that an admin
 * closes.
 */
public final class Leases {
  private static final int DEFAULT_LEASE_SECONDS = 300;
  private static final int MAX_LEASE_SECONDS = 3600;

  private final Tables tables;
  private final Ledger ledger;
  private final Operations operations;
  private final Attempts attempts;
  private final History history;
  private final TableIndex index;
  private final UpstreamCommits upstream;
  private final IntentResolver resolver;

  @Inject
  public Leases(
      Tables tables,
      Ledger ledger,
      Operations operations,
      Attempts attempts,
      History history,
      TableIndex index,
      UpstreamCommits upstream,
      IntentResolver resolver) {
    this.tables = tables;
    this.ledger = ledger;
    this.operations = operations;
    this.attempts = attempts;
    this.history = history;
    this.index = index;
    this.upstream = upstream;
    this.resolver = resolver;
  }

  /**
   * Opens an entry with a lease on its table. A lease identifies a commit; it never authorizes one.
   */
  public Statement open(Rights rights, @Nullable String userAgent, OperationRequests.Open request) {
    int seconds = requireNonNullElse(request.claimSeconds(), DEFAULT_LEASE_SECONDS);
    if (seconds < 1 || seconds > MAX_LEASE_SECONDS) {
      throw JunctionException.invalid(
          "\"claim_seconds\" is between 1 and " + MAX_LEASE_SECONDS + ".");
    }
    Dataset table =
        tables.checked(rights, request.table(), t -> rights.require(Privilege.TABLE_WRITE_DATA, t));
    if (table.isView()) {
      throw JunctionException.invalid(table.fullName() + " is a view. Claim a table.");
    }

    Driver.Lease lease =
        new Driver.Lease(
            Duration.ofSeconds(seconds),
            upstream.load(table).lastSequenceNumber(),
            !Boolean.FALSE.equals(request.attributable()),
            false);
    Secret credential = Secret.mint(Secret.Kind.ATTEMPT);
    UUID id =
        attempts.openLease(
            Opening.lease(new Caller.Token(rights, userAgent), table, lease), credential);
    resolver.awaitUpkeep(table);
    return history.brief(id).withCredential(credential.text());
  }

  public Statement renew(Subject writer, UUID id) {
    requireLease(writer, id);
    if (!ledger.apply(id, new Event.Renewed())) {
      throw conflict("The claim has expired, or its operation is closed. Open a new operation.");
    }
    return history.brief(id);
  }

  /** Closes a lease on its writer's word. A snapshot is checked upstream. */
  public Statement close(Subject writer, UUID id, OperationRequests.Close request) {
    requireLease(writer, id);
    return closeLease(
        resolver.resolve(id), request, new Proof(Proof.Kind.WRITER, "Its writer closed it."));
  }

  /** Closes a lease, or any unverifiable entry, on an admin's word. */
  public Statement closeAsAdmin(UUID id, OperationRequests.Close request) {
    if (request.reason() == null || request.reason().isBlank()) {
      throw JunctionException.invalid("An admin gives a \"reason\" for closing an entry.");
    } else if (operations.find(id).isEmpty()) {
      throw History.notFound(id);
    }
    Proof proof =
        new Proof(
            Proof.Kind.OPERATOR,
            "An admin closed it: " + Text.shorten(Text.oneLine(request.reason()), 1_000));

    IntentResolver.Resolution resolution = resolver.resolve(id);
    Operation op = resolution.op();
    if (resolution.waiting() != null
        && resolution.waiting().reason() == Waiting.Reason.UNVERIFIABLE) {
      return closeUnverifiable(op, request.outcome(), proof);
    } else if (op.open() && !(op.driver() instanceof Driver.Lease)) {
      throw conflict(
          "This entry is not unverifiable: its workflow or ratify will settle it. Cancel it to stop it.");
    }
    return closeLease(resolution, request, proof);
  }

  private Statement closeLease(
      IntentResolver.Resolution resolution, OperationRequests.Close request, Proof proof) {
    if (resolution.waiting() != null) {
      throw new JunctionException(ErrorCode.UNAVAILABLE, resolution.waiting().detail());
    }
    Operation op = resolution.op();
    Long snapshotId = request.snapshotId();
    if (op.open() && op.driver() instanceof Driver.Lease lease) {
      switch (request.outcome()) {
        case COMMITTED -> closeCommitted(op, checkedSnapshot(op, lease, snapshotId), proof);
        case NO_OP -> ledger.apply(op.id(), new Event.Ended(op.attempt(), null, proof));
        case OPEN, ABORTED, UNRECOGNIZED ->
            throw JunctionException.invalid(
                "\"outcome\" is committed or no_op. Only ratify and reconcile, which prove it, write aborted.");
      }
    }
    Statement closed = history.brief(op.id());
    if (closed.outcome() != request.outcome()
        || (snapshotId != null && !snapshotId.equals(closed.snapshotId()))) {
      throw conflict(
          "The entry is "
              + requireNonNull(closed.outcome()).code()
              + (closed.snapshotId() == null ? "" : " with snapshot " + closed.snapshotId())
              + ", and that stands.");
    }
    return closed;
  }

  private void closeCommitted(Operation op, long snapshotId, Proof proof) {
    try {
      ledger.apply(op.id(), new Event.CommittedElsewhere(snapshotId, proof));
    } catch (JdbiException e) {
      throw Database.isDuplicate(e) ? anothers(snapshotId) : e;
    }
  }

  /** The intent's sequence number is used, so whatever the admin found out can no longer change. */
  private Statement closeUnverifiable(Operation op, Outcome outcome, Proof proof) {
    int serial = op.state().intentSerial();
    StatementError abandoned =
        StatementError.of(ErrorCode.ABANDONED, "An admin found that the write did not land.");
    switch (outcome) {
      case COMMITTED -> ledger.apply(op.id(), new Event.Landed(serial, proof));
      case ABORTED ->
          operations.transaction(
              () ->
                  ledger.apply(op.id(), new Event.Lost(serial, false))
                      && ledger.apply(op.id(), new Event.Ended(op.attempt(), abandoned, proof)));
      case OPEN, NO_OP, UNRECOGNIZED ->
          throw JunctionException.invalid(
              "This entry sent a commit, so \"outcome\" is committed or aborted.");
    }
    return history.brief(op.id());
  }

  private long checkedSnapshot(Operation op, Driver.Lease lease, @Nullable Long snapshotId) {
    if (snapshotId == null) {
      throw JunctionException.invalid("Give the \"snapshot_id\" that was committed.");
    }
    Dataset table =
        index
            .find(requireNonNull(op.datasetId()))
            .orElseThrow(() -> conflict("The entry's table is gone."));
    Snapshot snapshot = upstream.load(table).snapshot(snapshotId);
    if (snapshot == null || snapshot.sequenceNumber() <= lease.openedSequence()) {
      throw conflict(
          op.target() + " has gained no snapshot " + snapshotId + " since the operation opened.");
    } else if (operations.withSnapshot(snapshotId).stream()
        .filter(other -> other.intentOn(table.id()).isPresent())
        .anyMatch(
            other ->
                !(other.driver() instanceof Driver.Engine
                    && other.principal().equals(op.principal())))) {
      throw anothers(snapshotId);
    }
    return snapshotId;
  }

  private void requireLease(Subject writer, UUID id) {
    Operation op =
        operations
            .find(id)
            .filter(
                o ->
                    o.workspaceId().equals(writer.workspace().id())
                        && o.principal().equals(writer.principal()))
            .orElseThrow(() -> History.notFound(id));
    if (!(op.driver() instanceof Driver.Lease)) {
      throw conflict(
          "Only an operation that was opened with POST /v1/operations is renewed or closed by its writer.");
    }
  }

  private static JunctionException anothers(long snapshotId) {
    return conflict("Snapshot " + snapshotId + " is another operation's.");
  }

  private static JunctionException conflict(String why) {
    return new JunctionException(ErrorCode.CONFLICT, why);
  }
}
