package io.junction.chaos;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.junction.client.JunctionClient;
import io.junction.contract.Audit;
import io.junction.contract.JunctionException;
import io.junction.contract.LoadMode;
import io.junction.contract.LoadRequest;
import io.junction.contract.Statement;
import io.junction.contract.StatementRequest;
import io.junction.lab.Lab;
import io.junction.lab.Lake;
import io.junction.lab.Violation;
import io.junction.local.Waits;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeoutException;
import java.util.function.BooleanSupplier;
import java.util.function.Function;

/** A fresh workspace, used through the HTTP API of all the lab's workers. */
final class JunctionTarget implements Target {
  /** Longer than ratify's interval, since ratify sweeps what interrupted tasks wrote late. */
  private static final Duration SWEEP_TIMEOUT = Duration.ofSeconds(45);

  private static final int REPEAT_EVERY = 10;

  private final Lake lake;
  private final List<JunctionClient> workers;
  private final OtherEngine engine;
  private final TransactionClient transactions;
  private final Deadlocks deadlocks;
  private final Optional<Upkeep> upkeep;
  private final Optional<UpkeepChecker> upkeepChecker;

  /** Without upkeep, the tables keep every snapshot and file. */
  JunctionTarget(Lab lab, Optional<Upkeep> upkeep) {
    this.upkeep = upkeep;
    lake = lab.newLake("chaos");
    upkeep.map(Upkeep::retention).ifPresent(lake::setRetention);
    lake.setMaintenance(upkeep.isPresent());
    upkeepChecker = upkeep.map(on -> new UpkeepChecker(lake.inspector(), on.retention()));
    workers = lab.workers().stream().map(lake::client).toList();
    engine = new OtherEngine(lake);
    transactions = new TransactionClient(lake);
    deadlocks = new Deadlocks(lake);
  }

  @Override
  public void prepare(List<String> tables) {
    List<String> clauses = upkeep.isPresent() ? Upkeep.TABLE_PROPERTIES : List.of("");
    for (int i = 0; i < tables.size(); i++) {
      lake.ok(Workload.creationOf(tables.get(i), clauses.get(i % clauses.size())));
    }
  }

  @Override
  public String progress() {
    return upkeepChecker.map(checker -> " " + checker.progress() + ".").orElse("");
  }

  @Override
  public boolean send(Write write, ChaosHistory history, Instant deadline)
      throws InterruptedException {
    if (write.way() == Write.Way.ENGINE) {
      return engine.append(write, history, deadline);
    }
    Duration delay =
        upkeep
            .filter(on -> write.way() == Write.Way.UNDO)
            .map(on -> on.undoDelay(write))
            .orElse(Duration.ZERO);
    boolean answered = sendUntilAnswered(write, write.id(), history, deadline.plus(delay));
    if (answered && write.id() % REPEAT_EVERY == 0 && write.way() != Write.Way.EXPIRE) {
      history.resending(write, "As if the answer had been lost.");
      return sendUntilAnswered(write, write.id() + 1, history, deadline.plus(delay));
    }
    return answered;
  }

  private boolean sendUntilAnswered(
      Write write, int firstWorker, ChaosHistory history, Instant deadline)
      throws InterruptedException {
    Calls calls = new Calls(workers, firstWorker, deadline, why -> history.resending(write, why));
    try {
      while (true) {
        Answer answer = sendOnce(write, calls);
        history.told(answer);
        if (!answer.retryable()) {
          return true;
        }
        calls.again(String.valueOf(answer.error()));
      }
    } catch (TimeoutException e) {
      return false;
    }
  }

  private Answer sendOnce(Write write, Calls calls) throws InterruptedException, TimeoutException {
    try {
      return switch (write.way()) {
        case SQL -> submit(write, calls, worker -> StatementRequest.of(write.sql()));
        case SCRIPT -> submit(write, calls, worker -> StatementRequest.script(write.sql()));
        case UNDO -> UndoClient.send(write, calls, upkeep);
        case CANCEL -> Answer.of(write, calls.end(worker -> submitAndCancel(write, worker)));
        case LOAD, UPSERT -> Answer.of(write, calls.end(worker -> load(write, worker)));
        case COMMIT, ROLLBACK, EXPIRE ->
            transactions.keepsLosing(write)
                ? submit(write, calls, worker -> StatementRequest.script(write.sql()))
                : transactions.send(write, calls);
        case ENGINE -> throw new IllegalArgumentException(write.key() + " is not for the API");
      };
    } catch (JunctionException refused) {
      return Answer.refusal(write, refused);
    }
  }

  private static Answer submit(
      Write write, Calls calls, Function<JunctionClient, StatementRequest> request)
      throws InterruptedException, TimeoutException {
    return Answer.of(
        write, calls.end(worker -> worker.submit(request.apply(worker), write.key(), Calls.WAIT)));
  }

  private static Statement submitAndCancel(Write write, JunctionClient worker) {
    Statement accepted =
        worker.submit(StatementRequest.of(write.sql()), write.key(), Duration.ZERO);
    return accepted.ended() ? accepted : worker.withPatience(Duration.ZERO).cancel(accepted.id());
  }

  private static Statement load(Write write, JunctionClient worker) {
    Write.Effect row = write.effects().get(0);
    String csv = "slot,total,marks\n%s,%s,%s\n".formatted(row.slot(), row.amount(), write.id());
    LoadRequest request =
        write.way() == Write.Way.UPSERT
            ? LoadRequest.of(row.table(), LoadMode.UPSERT, "slot")
            : LoadRequest.of(row.table(), LoadMode.APPEND);
    return worker
        .withPatience(Duration.ZERO)
        .tables()
        .startLoad(request, csv.getBytes(UTF_8), write.key(), Calls.WAIT);
  }

  @Override
  public boolean isJunction() {
    return true;
  }

  @Override
  public void read(ChaosHistory history, BooleanSupplier wanted) {
    Readers readers = new Readers(workers, history);
    Waits.inParallel(List.of(Readers.Way.values()), way -> readers.read(way, wanted));
  }

  @Override
  public Map<FaultKind, Injection> injections() {
    Map<FaultKind, Injection> injections = new EnumMap<>(FaultKind.class);
    injections.putAll(ProcessFaults.onWorkers(lake.lab()));
    injections.putAll(ProcessFaults.onServers(lake.stack()));
    injections.computeIfPresent(
        FaultKind.RESTART_SPARK, (kind, kill) -> ProcessFaults.hoursApart(lake.lab(), kill));
    injections.putAll(new WorkflowFaults(lake, workers).all());
    injections.putAll(CatalogFaults.onSparkCalls(lake.lab().faceFaults()));
    if (lake.lab().setup().restUpstream()) {
      injections.putAll(CatalogFaults.onUpstreamCalls(lake.upstreamFaults()));
      injections.putAll(new GroupFaults(lake.lab(), lake.upstreamFaults(), workers).all());
    }
    return injections;
  }

  @Override
  public Audit audit(ChaosHistory history) throws InterruptedException {
    UpkeepChecker.Verdict ofUpkeep =
        upkeepChecker.isPresent() ? upkeepChecker.get().check(history) : null;
    Instant deadline = Instant.now().plus(SWEEP_TIMEOUT);
    List<Violation> violations = leftovers(history);
    while (!violations.isEmpty() && Instant.now().isBefore(deadline)) {
      Thread.sleep(2000);
      violations = leftovers(history);
    }
    LedgerChecker ledger = new LedgerChecker(lake.inspector().entries());
    LedgerChecker.Closing closing = ledger.closing(history.lastFaultLifted(), Instant.now());
    List<Violation> all = new ArrayList<>(ledger.check(history.sent(), history.answers()));
    all.addAll(violations);
    all.addAll(deadlocks.check());
    closing.violation().ifPresent(all::add);
    Coverage coverage = Coverage.of(lake.inspector());
    if (ofUpkeep == null) {
      return new Audit(all, closing, null, coverage);
    }
    all.addAll(ofUpkeep.violations());
    return new Audit(all, closing, ofUpkeep.summary(), coverage);
  }

  private List<Violation> leftovers(ChaosHistory history) {
    List<Violation> found =
        new ArrayList<>(
            lake.inspector()
                .violations(
                    table -> upkeepChecker.map(checker -> checker.seen(table)).orElse(List.of())));
    found.addAll(transactions.leftovers(history.sent(), history.answers()));
    return found;
  }

  @Override
  public List<TableRow> rows(String table) {
    boolean exists =
        lake.inspector().datasets().stream()
            .anyMatch(dataset -> dataset.name().equals(table) && dataset.state().equals("live"));
    return exists
        ? lake.rows(table, TableRow.COLUMNS).stream().map(TableRow::parse).toList()
        : List.of();
  }

  @Override
  public void close() {
    upkeepChecker.ifPresent(UpkeepChecker::close);
    lake.close();
  }
}
