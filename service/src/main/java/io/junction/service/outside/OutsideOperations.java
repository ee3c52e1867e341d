package io.junction.service.outside;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.junction.commit.Fence;
import io.junction.commit.Lake;
import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.contract.OperationRequests;
import io.junction.contract.Outcome;
import io.junction.contract.Proof;
import io.junction.contract.Statement;
import io.junction.contract.StatementError;
import io.junction.contract.Text;
import io.junction.contract.Waiting;
import io.junction.ledger.Store;
import io.junction.ledger.access.Privilege;
import io.junction.ledger.access.Rights;
import io.junction.ledger.access.Secret;
import io.junction.ledger.access.Subject;
import io.junction.ledger.index.Dataset;
import io.junction.ledger.operation.History;
import io.junction.ledger.operation.Operation;
import io.junction.ledger.operation.OutsideEntries;
import io.junction.protocol.Verdict;
import io.junction.service.dataset.Tables;
import io.junction.service.gate.Resolvers;
import io.junction.service.write.Runs;
import java.time.Duration;
import java.util.Optional;
import java.util.UUID;
import org.apache.iceberg.Snapshot;
import org.jspecify.annotations.Nullable;

/** The operations that other engines open, renew and close themselves. */
public final class OutsideOperations {
  private static final int DEFAULT_CLAIM_SECONDS = 300;
  private static final int LONGEST_CLAIM_SECONDS = 3600;

  private final Lake lake;
  private final Store store;
  private final Runs runs;

  public OutsideOperations(Lake lake, Runs runs) {
    this.lake = lake;
    this.store = lake.store();
    this.runs = runs;
  }

  /** Opens an entry and claims its table. A claim identifies a commit; it never authorizes one. */
  public Statement open(Rights rights, @Nullable String userAgent, OperationRequests.Open request) {
    int seconds = requireNonNullElse(request.claimSeconds(), DEFAULT_CLAIM_SECONDS);
    if (seconds < 1 || seconds > LONGEST_CLAIM_SECONDS) {
      throw JunctionException.invalid(
          "\"claim_seconds\" is between 1 and " + LONGEST_CLAIM_SECONDS + ".");
    }
    Dataset table =
        new Tables(new Resolvers(store.schemas(), store.datasets()), store.accessEvents())
            .checked(rights, request.table(), t -> rights.require(Privilege.TABLE_WRITE_DATA, t));
    if (table.isView()) {
      throw JunctionException.invalid(table.fullName() + " is a view. Claim a table.");
    }
    Secret credential = Secret.mint(Secret.Kind.ATTEMPT);
    UUID id =
        store
            .outside()
            .claim(
                OutsideEntries.Writer.engine(rights.subject(), userAgent),
                table,
                lake.upstream().load(table).lastSequenceNumber(),
                !Boolean.FALSE.equals(request.attributable()),
                Duration.ofSeconds(seconds),
                credential);
    return store.history().brief(id).withCredential(credential.text());
  }

  public Statement renew(Subject writer, UUID id) {
    if (!store.outside().renew(claimOf(writer, id).id())) {
      throw conflict("The claim has expired, or its operation is closed. Open a new operation.");
    }
    return store.history().brief(id);
  }

  /** Closes a claim on its writer's word. A snapshot is checked upstream. */
  public Statement close(Subject writer, UUID id, OperationRequests.Close request) {
    claimOf(writer, id);
    return closeClaim(resolved(id), request, new Proof(Proof.Kind.WRITER, "Its writer closed it."));
  }

  /** Closes a claim, or any unverifiable entry, on an admin's word. */
  public Statement closeAsAdmin(UUID id, OperationRequests.Close request) {
    if (request.reason() == null || request.reason().isBlank()) {
      throw JunctionException.invalid("An admin gives a \"reason\" for closing an entry.");
    }
    if (store.ledger().find(id).isEmpty()) {
      throw History.notFound(id);
    }
    Proof proof =
        new Proof(
            Proof.Kind.OPERATOR,
            "An admin closed it: " + Text.shorten(Text.oneLine(request.reason()), 1_000));
    Fence.Resolution resolution = lake.fence().resolve(id);
    Operation op = resolution.op();
    if (resolution.waiting() != null
        && resolution.waiting().reason() == Waiting.Reason.UNVERIFIABLE) {
      return closeUnverifiable(op, request.outcome(), proof);
    } else if (op.claimSeconds() == null && op.open()) {
      throw conflict(
          "This entry is not unverifiable: its workflow or ratify will settle it. Cancel it to stop it.");
    }
    return closeClaim(resolved(id), request, proof);
  }

  private Statement closeClaim(Operation op, OperationRequests.Close request, Proof proof) {
    Long snapshotId = request.snapshotId();
    if (op.open()) {
      switch (request.outcome()) {
        case COMMITTED ->
            store.closings().committedElsewhere(op.id(), checkedSnapshot(op, snapshotId), proof);
        case NO_OP -> lake.settlement().close(op.id(), new Verdict.NoOp(op.attempt(), proof));
        case OPEN, ABORTED ->
            throw JunctionException.invalid(
                "\"outcome\" is committed or no_op. Only ratify and reconcile, which prove it, write aborted.");
      }
    }
    Statement closed = store.history().brief(op.id());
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

  /** The intent's sequence number is used, so whatever the admin found out can no longer change. */
  private Statement closeUnverifiable(Operation op, Outcome outcome, Proof proof) {
    store
        .db()
        .inTransaction(
            h -> {
              switch (outcome) {
                case COMMITTED -> {
                  store.intents().land(op);
                  lake.settlement().close(op.id(), new Verdict.Committed(proof));
                }
                case ABORTED -> {
                  store.intents().lose(op);
                  lake.settlement()
                      .close(
                          op.id(),
                          new Verdict.Aborted(
                              op.attempt(),
                              StatementError.of(
                                  ErrorCode.ABANDONED,
                                  "An admin found that the write did not land."),
                              proof));
                }
                case OPEN, NO_OP ->
                    throw JunctionException.invalid(
                        "This entry sent a commit, so \"outcome\" is committed or aborted.");
              }
            });
    runs.passTurn(op.id());
    if (op.workflowId() != null) {
      runs.wake(op.workflowId());
    }
    return store.history().brief(op.id());
  }

  private long checkedSnapshot(Operation claim, @Nullable Long snapshotId) {
    if (snapshotId == null) {
      throw JunctionException.invalid("Give the \"snapshot_id\" that was committed.");
    }
    Dataset table =
        store
            .datasets()
            .find(requireNonNull(claim.datasetId()))
            .orElseThrow(() -> conflict("The entry's table is gone."));
    Snapshot snapshot = lake.upstream().load(table).snapshot(snapshotId);
    if (snapshot == null || snapshot.sequenceNumber() <= requireNonNull(claim.openedSequence())) {
      throw conflict(
          claim.target()
              + " has gained no snapshot "
              + snapshotId
              + " since the operation opened.");
    }
    Optional<Operation> signer =
        store.ledger().withSnapshot(snapshotId).stream()
            .filter(other -> table.id().equals(other.datasetId()))
            .findFirst();
    if (signer
        .filter(
            other ->
                other.workflowId() != null
                    || other.claimSeconds() != null
                    || !other.principal().equals(claim.principal()))
        .isPresent()) {
      throw conflict("Snapshot " + snapshotId + " is another operation's.");
    }
    return snapshotId;
  }

  private Operation claimOf(Subject writer, UUID id) {
    Operation op =
        store
            .ledger()
            .find(id)
            .filter(
                o ->
                    o.workspaceId().equals(writer.workspace().id())
                        && o.principal().equals(writer.principal()))
            .orElseThrow(() -> History.notFound(id));
    if (op.claimSeconds() == null) {
      throw conflict(
          "Only an operation that was opened with POST /v1/operations is renewed or closed by its writer.");
    }
    return op;
  }

  private Operation resolved(UUID id) {
    Fence.Resolution resolution = lake.fence().resolve(id);
    if (resolution.waiting() != null) {
      throw new JunctionException(ErrorCode.UNAVAILABLE, resolution.waiting().detail());
    }
    return store.ledger().get(id);
  }

  private static JunctionException conflict(String why) {
    return new JunctionException(ErrorCode.CONFLICT, why);
  }
}
