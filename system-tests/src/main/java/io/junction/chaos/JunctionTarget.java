package io.junction.chaos;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.junction.client.JunctionClient;
import io.junction.contract.Audit;
import io.junction.contract.JunctionException;
import io.junction.contract.LoadMode;
import io.junction.contract.LoadRequest;
import io.junction.contract.State;
import io.junction.contract.Statement;
import io.junction.contract.StatementError;
import io.junction.contract.StatementRequest;
import io.junction.lab.Lab;
import io.junction.lab.Lake;
import io.junction.lab.Violation;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;

/** A fresh workspace, used through the HTTP API of all the lab's workers. */
final class JunctionTarget implements Target {
  private static final Duration WAIT = Duration.ofSeconds(5);
  private static final Duration PAUSE = Duration.ofMillis(300);

  /** Longer than ratify's interval, since ratify sweeps what interrupted tasks wrote late. */
  private static final Duration SWEEP_TIMEOUT = Duration.ofSeconds(45);

  private static final int REPEAT_EVERY = 10;

  private final Lake lake;
  private final List<JunctionClient> workers;
  private final OtherEngine engine;

  JunctionTarget(Lab lab) {
    lake = lab.newLake("chaos");
    workers = lab.workers().stream().map(lake::client).toList();
    engine = new OtherEngine(lake);
  }

  @Override
  public void prepare(String sql) {
    lake.ok(sql);
  }

  @Override
  public boolean send(Write write, ChaosHistory history, Instant deadline)
      throws InterruptedException {
    if (write.way() == Write.Way.ENGINE) {
      return engine.append(write, history, deadline);
    }
    boolean answered = sendUntilAnswered(write, write.id(), history, deadline);
    if (answered && write.id() % REPEAT_EVERY == 0) {
      history.resending(write, "As if the answer had been lost.");
      return sendUntilAnswered(write, write.id() + 1, history, deadline);
    }
    return answered;
  }

  private boolean sendUntilAnswered(
      Write write, int firstWorker, ChaosHistory history, Instant deadline)
      throws InterruptedException {
    for (int turn = firstWorker; Instant.now().isBefore(deadline); turn++) {
      Optional<Answer> answer =
          sendOnce(write, workers.get(turn % workers.size()), history, deadline);
      answer.ifPresent(history::told);
      if (answer.isPresent()) {
        if (!answer.get().retryable()) {
          return true;
        }
        history.resending(write, String.valueOf(answer.get().error()));
      }
      Thread.sleep(PAUSE.toMillis());
    }
    return false;
  }

  private Optional<Answer> sendOnce(
      Write write, JunctionClient worker, ChaosHistory history, Instant deadline) {
    Statement statement = null;
    try {
      statement =
          switch (write.way()) {
            case SQL -> worker.submit(StatementRequest.of(write.sql()), write.key(), WAIT);
            case ENGINE -> throw new IllegalArgumentException(write.key() + " is not for the API");
            case LOAD -> load(write, worker);
            case UNDO ->
                worker.submit(StatementRequest.undo(deletionOf(write, worker)), write.key(), WAIT);
          };
      while (!statement.ended() && Instant.now().isBefore(deadline)) {
        statement = worker.get(statement.id(), WAIT);
      }
      return statement.ended() ? Optional.of(Answer.of(write, statement)) : Optional.empty();
    } catch (JunctionException e) {
      String why = e.code().code() + ": " + e.detail();
      if (statement == null && e.refusal() && !e.code().retryable()) {
        return Optional.of(Answer.failure(write, why));
      }
      history.resending(write, why);
      return Optional.empty();
    }
  }

  private static Statement load(Write write, JunctionClient worker) {
    Write.Effect row = write.effects().get(0);
    String csv = "slot,total,marks\n%s,%s,%s\n".formatted(row.slot(), row.amount(), write.id());
    LoadRequest request = LoadRequest.of(write.table(), LoadMode.APPEND);
    return worker
        .withPatience(Duration.ZERO)
        .tables()
        .startLoad(request, csv.getBytes(UTF_8), write.key(), WAIT);
  }

  /** Inserts the write's row and deletes it. Each time it is asked, it gives the same DELETE. */
  private static UUID deletionOf(Write write, JunctionClient worker) {
    committed(worker, write.sql(), write.key() + "-insert");
    return committed(
        worker,
        "DELETE FROM %s WHERE slot = %s".formatted(write.table(), write.effects().get(0).slot()),
        write.key() + "-delete");
  }

  /** A cancelled write keeps its key, so the next try takes another. */
  private static UUID committed(JunctionClient worker, String sql, String key) {
    Statement ended = worker.run(StatementRequest.of(sql), key);
    StatementError error = ended.error();
    if (error == null) {
      return ended.id();
    } else if (ended.state() == State.CANCELLED) {
      return committed(worker, sql, key + "+");
    }
    throw new JunctionException(error.code(), error.message());
  }

  @Override
  public Map<FaultKind, Injection> injections() {
    Map<FaultKind, Injection> injections = new EnumMap<>(FaultKind.class);
    injections.putAll(ProcessFaults.onWorkers(lake.lab()));
    injections.putAll(ProcessFaults.onServers(lake.stack()));
    injections.putAll(new WorkflowFaults(lake, workers).all());
    injections.putAll(CatalogFaults.onSparkCalls(lake.lab().faceFaults()));
    if (lake.lab().setup().restUpstream()) {
      injections.putAll(CatalogFaults.onUpstreamCalls(lake.upstreamFaults()));
    }
    return injections;
  }

  @Override
  public Audit audit(ChaosHistory history) throws InterruptedException {
    Instant deadline = Instant.now().plus(SWEEP_TIMEOUT);
    List<Violation> violations = lake.inspector().violations();
    while (!violations.isEmpty() && Instant.now().isBefore(deadline)) {
      Thread.sleep(2000);
      violations = lake.inspector().violations();
    }
    LedgerChecker ledger = new LedgerChecker(lake.inspector().entries());
    LedgerChecker.Closing closing = ledger.closing(history.lastFaultLifted(), Instant.now());
    List<Violation> all = new ArrayList<>(ledger.check(history.sent(), history.answers()));
    all.addAll(violations);
    closing.violation().ifPresent(all::add);
    return new Audit(all, closing);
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
    lake.close();
  }
}
