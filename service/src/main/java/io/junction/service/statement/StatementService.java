package io.junction.service.statement;

import io.junction.commit.Settlement;
import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.contract.State;
import io.junction.contract.Statement;
import io.junction.contract.StatementError;
import io.junction.contract.StatementRequest;
import io.junction.ledger.access.Caller;
import io.junction.ledger.access.Subject;
import io.junction.ledger.db.Notifications;
import io.junction.ledger.operation.Driver;
import io.junction.ledger.operation.History;
import io.junction.ledger.operation.Ledger;
import io.junction.ledger.operation.Operation;
import io.junction.ledger.query.Queries;
import io.junction.protocol.Plan;
import io.junction.protocol.WriteRequest;
import io.junction.service.read.Reads;
import io.junction.service.read.Results;
import io.junction.service.write.Admissions;
import io.junction.service.write.Cancellations;
import io.junction.service.write.ScriptQueries;
import io.junction.service.write.Verdicts;
import io.junction.service.write.Workflows;
import jakarta.inject.Inject;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Starts, follows and cancels statements, whichever way they come in. */
public final class StatementService {
  /**
   * What a write needs beside its request, kept under its id.
   *
   * @param store called once the gate has admitted the write, before its workflow starts. Returns
   *     warnings for its entry
   * @param discard called if no entry with that id will open
   */
  public record Attachment(BiFunction<UUID, Plan, List<String>> store, Consumer<UUID> discard) {
    public static final Attachment NONE = new Attachment((id, plan) -> List.of(), id -> {});
  }

  private final Admissions admissions;
  private final WriteLauncher launcher;
  private final Reads reads;
  private final Results results;
  private final Queries queries;
  private final History history;
  private final Notifications notifications;
  private final Ledger ledger;

  private final Settlement settlement;
  private final Workflows workflows;
  private final Cancellations cancellations;
  private final ScriptQueries scriptQueries;

  @Inject
  StatementService(
      Admissions admissions,
      WriteLauncher launcher,
      Reads reads,
      Results results,
      Queries queries,
      History history,
      Notifications notifications,
      Ledger ledger,
      Settlement settlement,
      Workflows workflows,
      Cancellations cancellations,
      ScriptQueries scriptQueries) {
    this.scriptQueries = scriptQueries;
    this.cancellations = cancellations;
    this.admissions = admissions;
    this.launcher = launcher;
    this.reads = reads;
    this.results = results;
    this.queries = queries;
    this.history = history;
    this.notifications = notifications;
    this.ledger = ledger;

    this.settlement = settlement;
    this.workflows = workflows;
  }

  /**
   * Runs a statement, or joins the write that has its key. The attachment is stored before this
   * returns.
   */
  public CompletableFuture<Statement> submit(
      Caller.Member caller,
      @Nullable String key,
      StatementRequest request,
      Attachment attachment,
      Wait wait) {
    UUID id = UUID.randomUUID();
    Subject subject = caller.subject();
    Admissions.Result admitted = admissions.admit(subject, id, key, request);
    CompletableFuture<UUID> opened;
    if (admitted instanceof Admissions.Result.Query query) {
      return reads
          .start(id, query.scope(), request, wait.remaining())
          .thenComposeAsync(
              quick ->
                  quick
                      .map(CompletableFuture::completedFuture)
                      .orElseGet(() -> followQuery(caller, id, wait)),
              wait.executor());
    } else if (admitted instanceof Admissions.Result.Write write) {
      Plan plan = write.plan().withWarnings(attachment.store().apply(id, write.plan()));
      WriteRequest input =
          new WriteRequest(id, subject.actor(), key, request, Statement.API_WRITER, plan);
      opened = launcher.launch(subject, input, attachment.discard(), wait.executor());
    } else {
      opened =
          CompletableFuture.completedFuture(((Admissions.Result.Known) admitted).operationId());
    }
    return opened
        .thenCompose(entry -> followWrite(entry, null, wait))
        .thenApply(statement -> scriptQueries.withResult(caller, statement))
        .thenApply(statement -> statement.id().equals(id) ? statement : statement.asReplay());
  }

  /** The statement once it has ended, or as it is after the wait. */
  public CompletableFuture<Statement> get(Caller caller, UUID id, Wait wait) {
    Statement write = history.find(caller, id).orElse(null);
    if (write == null) {
      return followQuery(caller, id, wait);
    }
    CompletableFuture<Statement> ended =
        write.ended()
            ? CompletableFuture.completedFuture(write)
            : followWrite(id, write.withSql(null), wait);
    return ended.thenApply(statement -> scriptQueries.withResult(caller, statement));
  }

  /** The ledger takes the cancellation first, so it holds even while Temporal is unavailable. */
  public CompletableFuture<Statement> cancel(Caller caller, UUID id, Wait wait) {
    Optional<Statement> write = history.find(caller, id);
    if (write.isEmpty()) {
      queries.stop(
          query(caller, id).id(),
          StatementError.of(ErrorCode.CANCELLED, "The query was cancelled."));
    } else if (!write.get().ended()) {
      cancelWrite(ledger.get(id));
    }
    return get(caller, id, wait);
  }

  private void cancelWrite(Operation op) {
    if (op.driver() instanceof Driver.Lease) {
      throw new JunctionException(
          ErrorCode.CONFLICT,
          "Another engine runs this operation. Its writer or an admin closes it with POST /v1/operations/%s/close."
              .formatted(op.id()));
    }
    cancellations.record(op.id());
    if (op.driver() instanceof Driver.Workflow workflow) {
      workflows.cancel(workflow.id());
    } else {
      settlement.giveUp(op, Verdicts.cancelled());
    }
  }

  /**
   * The SQL, which may be large, is read only after the wait. If the ledger becomes unavailable
   * meanwhile, the caller still gets the id, and the last known state.
   */
  private CompletableFuture<Statement> followWrite(UUID id, @Nullable Statement known, Wait wait) {
    AtomicReference<@Nullable Statement> last = new AtomicReference<>(known);
    Supplier<Statement> read =
        () -> {
          Statement now = history.brief(id);
          last.set(now);
          return now;
        };
    return notifications
        .watch(id, wait.remaining(), read, Statement::ended, wait.executor())
        .thenApply(statement -> statement.withSql(history.sql(id)))
        .exceptionallyCompose(
            failure ->
                Optional.ofNullable(last.get())
                    .filter(statement -> failure.getCause() instanceof JunctionException)
                    .map(CompletableFuture::completedFuture)
                    .orElseGet(() -> CompletableFuture.failedFuture(failure)));
  }

  private CompletableFuture<Statement> followQuery(Caller caller, UUID id, Wait wait) {
    Supplier<Queries.Query> read = () -> query(caller, id);
    return notifications
        .watch(id, wait.remaining(), read, query -> query.state() != State.RUNNING, wait.executor())
        .thenApply(query -> results.statement(caller, query));
  }

  private Queries.Query query(Caller caller, UUID id) {
    return results.find(caller, id).orElseThrow(() -> History.notFound(id));
  }
}
