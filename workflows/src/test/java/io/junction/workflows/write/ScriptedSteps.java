package io.junction.workflows.write;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.junction.contract.Actor;
import io.junction.contract.ErrorCode;
import io.junction.contract.Json;
import io.junction.contract.Outcome;
import io.junction.contract.Proof;
import io.junction.contract.State;
import io.junction.contract.Statement;
import io.junction.contract.StatementError;
import io.junction.contract.Step;
import io.junction.contract.Waiting;
import io.junction.protocol.Action;
import io.junction.protocol.Admission;
import io.junction.protocol.Claim;
import io.junction.protocol.EngineReport;
import io.junction.protocol.NextStep;
import io.junction.protocol.Plan;
import io.junction.protocol.Verdict;
import io.junction.protocol.WriteRequest;
import io.temporal.activity.Activity;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Queue;
import java.util.UUID;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;

/** Steps that answer from a script and note their calls. Unscripted, a write simply commits. */
final class ScriptedSteps implements WriteSteps {
  static final Proof PROOF = new Proof(Proof.Kind.CATALOG, "It is there.");
  static final Waiting TURN = Waiting.of(Waiting.Reason.TURN, "Another write has the turn.");

  final List<String> calls = new CopyOnWriteArrayList<>();
  final Queue<RuntimeException> admitFailures = new ConcurrentLinkedQueue<>();
  final Queue<Supplier<EngineReport>> reports = new ConcurrentLinkedQueue<>();
  final Queue<Verdict> verdicts = new ConcurrentLinkedQueue<>();
  final AtomicInteger closesThatDoNotHold = new AtomicInteger();

  final Queue<UUID> statements = new ConcurrentLinkedQueue<>();

  /** The id of the write, if it is a transaction. */
  volatile UUID transaction;

  volatile boolean takesStatements;
  volatile Waiting waiting;
  volatile Statement known;
  volatile UUID keyWinner;
  volatile boolean staged;
  volatile boolean inWorker;

  private final AtomicInteger attempts = new AtomicInteger();
  private volatile Verdict closedWith;
  private volatile boolean cancelled;

  @Override
  public Admission admit(WriteRequest request) {
    calls.add("admit");
    if (!admitFailures.isEmpty()) {
      throw admitFailures.remove();
    }
    UUID table = new UUID(0, 2);
    return known != null
        ? new Admission.Known(known)
        : new Admission.Admitted(
            new Plan("INSERT", Action.WRITE_DATA, "main.default.t", table, table, true, List.of())
                .inWorker(inWorker));
  }

  @Override
  public Statement open(WriteRequest request, Plan plan, Instant acceptedAt) {
    calls.add("open");
    Statement entry =
        statement(requireNonNullElse(keyWinner, request.operationId()), null, Step.OPEN);
    return transaction == null ? entry : asTransaction(entry);
  }

  @Override
  public Claim claim(UUID id) {
    boolean stopped = cancelled;
    Waiting now = stopped ? null : waiting;
    calls.add("claim");
    boolean live = !stopped && now == null;
    return new Claim(
        id, live ? attempts.incrementAndGet() : attempts.get(), live, now, Duration.ofHours(1));
  }

  @Override
  public EngineReport execute(Claim claim) {
    calls.add(Activity.getExecutionContext().getInfo().isLocal() ? "local" : "execute");
    return reports.isEmpty() ? new EngineReport.Succeeded(1) : reports.remove().get();
  }

  @Override
  public void cancel(UUID id) {
    calls.add("cancel");
    cancelled = true;
  }

  @Override
  public Verdict confirm(Claim claim, EngineReport report) {
    calls.add("confirm");
    return verdicts.isEmpty() ? new Verdict.Committed(PROOF) : verdicts.remove();
  }

  @Override
  public Statement close(UUID id, Verdict verdict) {
    calls.add("close");
    if (closesThatDoNotHold.getAndDecrement() > 0) {
      return statement(id, null, Step.CONFIRM);
    }
    closedWith = verdict;
    Statement entry = statement(id, verdict, staged ? Step.COMPENSATE : Step.CLOSE);
    return id.equals(transaction) ? asTransaction(entry) : entry;
  }

  @Override
  public NextStep next(UUID transactionId) {
    calls.add("next");
    UUID id = cancelled ? null : statements.poll();
    boolean waits = id == null && takesStatements && !cancelled;
    return new NextStep(
        id == null ? null : statement(id, null, Step.OPEN),
        1,
        waits ? Waiting.of(Waiting.Reason.WRITER, "It is open.") : null,
        List.of(),
        Duration.ofHours(1),
        inWorker);
  }

  @Override
  public void commit(UUID transactionId) {
    calls.add("commit");
    takesStatements = false;
  }

  @Override
  public Statement compensate(UUID id) {
    calls.add("compensate");
    return statement(id, closedWith, Step.CLOSE);
  }

  @Override
  public Statement status(Actor actor, UUID id, int waitSeconds) {
    calls.add("status");
    return known;
  }

  private static Statement asTransaction(Statement entry) {
    ObjectNode json = Json.mapper().valueToTree(entry);
    json.put("verb", Statement.TRANSACTION).putArray("statements");
    return Json.read(json.toString(), Statement.class);
  }

  static Verdict aborted(ErrorCode code) {
    return new Verdict.Aborted(1, StatementError.of(code, "In plain words."), PROOF);
  }

  /** The entry as closed with this verdict, or open if it is null. */
  static Statement statement(UUID id, Verdict verdict, Step step) {
    StatementError error = verdict instanceof Verdict.Aborted aborted ? aborted.error() : null;
    Outcome outcome =
        verdict == null
            ? Outcome.OPEN
            : error != null
                ? Outcome.ABORTED
                : verdict instanceof Verdict.NoOp ? Outcome.NO_OP : Outcome.COMMITTED;
    State state =
        step != Step.CLOSE
            ? State.RUNNING
            : error == null
                ? State.SUCCEEDED
                : error.code() == ErrorCode.CANCELLED ? State.CANCELLED : State.FAILED;
    return new Statement(
        id,
        state,
        step,
        "INSERT",
        "main.default.t",
        "w",
        "ana",
        outcome,
        9007199254740993L,
        null,
        false,
        null,
        null,
        null,
        null,
        "starter",
        null,
        true,
        Instant.EPOCH,
        null,
        1,
        false,
        null,
        null,
        PROOF,
        error,
        List.of(),
        null,
        null,
        null,
        null,
        null,
        null,
        null,
        null,
        null);
  }
}
