package io.junction.service.connection;

import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.contract.SqlContext;
import io.junction.contract.State;
import io.junction.contract.Statement;
import io.junction.contract.StatementRequest;
import io.junction.engine.QueryEngine;
import io.junction.ledger.access.Caller;
import io.junction.ledger.connection.ConnectionState;
import io.junction.service.gate.Gate;
import io.junction.service.gate.RequestRules;
import io.junction.service.statement.StatementService;
import io.junction.service.statement.StatementService.Attachment;
import io.junction.service.statement.Wait;
import io.junction.sql.facts.SessionCommand;
import java.time.Duration;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** One client's connection. It gives its state to each statement, and takes them in order. */
public final class Connection implements AutoCloseable {
  /** A command whose outcome has not been delivered. */
  private record Command(String sql, Statement statement) {}

  private final StatementService statements;
  private final QueryEngine engine;
  private final Gate gate;
  private final StateCommands commands;
  private final TransactionCommands transactions;
  private final HeldState held;
  private final SqlContext initial;
  private final Runnable closing;
  private final Undelivered writes = new Undelivered();

  /** Only the latest statement can be repeated: after another, the text may mean something else. */
  private final AtomicReference<@Nullable Command> latest = new AtomicReference<>();

  private CompletableFuture<?> lastCommand = CompletableFuture.completedFuture(true);

  Connection(
      StatementService statements,
      QueryEngine engine,
      Gate gate,
      StateCommands commands,
      TransactionCommands transactions,
      HeldState held,
      Runnable closing) {
    this.statements = statements;
    this.engine = engine;
    this.gate = gate;
    this.commands = commands;
    this.transactions = transactions;
    this.held = held;
    this.initial = held.get().context();
    this.closing = closing;
  }

  public ConnectionState state() {
    return held.get();
  }

  /** The request that a statement would be now. */
  public StatementRequest request(String sql) {
    return commands.request(held.get(), sql);
  }

  /**
   * Runs a statement, or joins an earlier one. A command, such as SET or BEGIN, can take longer
   * than the wait, and must be answered before the next call. An answer that has ended may be
   * stored nowhere, and has all of its result unless that names a next page.
   *
   * @param timeout null for the default
   */
  public synchronized CompletableFuture<Statement> submit(
      Caller.Member caller, String sql, @Nullable Duration timeout, Wait wait) {
    held.requireOpen();
    if (!lastCommand.isDone()) {
      throw new JunctionException(
          ErrorCode.CONFLICT, "The connection's last statement has not been answered yet.");
    }
    Command earlier = latest.get();
    if (earlier != null && earlier.sql().equals(sql)) {
      return earlier.statement().ended()
          ? CompletableFuture.completedFuture(earlier.statement())
          : statements.get(caller, earlier.statement().id(), wait);
    }
    latest.set(null);
    CompletableFuture<Statement> answer;
    try {
      answer = run(caller, sql, timeout, wait);
    } catch (JunctionException e) {
      answer = CompletableFuture.failedFuture(e);
    }
    return answer.exceptionallyCompose(
        failure ->
            CompletableFuture.failedFuture(
                transactions.explain(Futures.causeOf(failure), held.get().transaction())));
  }

  /** Notes that the client has been told how a statement ended. Its text is then a new one. */
  public void delivered(UUID statementId) {
    writes.delivered(statementId);
    latest.updateAndGet(
        command ->
            command != null && command.statement().id().equals(statementId) ? null : command);
  }

  /** Rolls its transaction back. Writes outside one go on. It never fails. */
  @Override
  public void close() {
    closing.run();
  }

  private CompletableFuture<Statement> run(
      Caller.Member caller, String sql, @Nullable Duration timeout, Wait wait) {
    StatementRequest bare = StatementRequest.of(sql);
    RequestRules.check(null, bare);
    String text = RequestRules.textOf(bare);
    transactions.refuseOtherBeginnings(held, text);
    Optional<CompletableFuture<Statement>> command =
        engine.sessionCommand(text).flatMap(it -> run(caller, sql, it, timeout, wait));
    if (command.isPresent()) {
      CompletableFuture<Statement> answer = command.get().thenApply(done -> remember(sql, done));
      lastCommand = answer;
      return answer;
    }
    StatementRequest request = timeout == null ? request(sql) : request(sql).withTimeout(timeout);
    if (gate.isQuery(request)) {
      return statements.submit(caller, null, request, Attachment.NONE, wait);
    }
    return KeyComments.keyOf(text, engine)
        .map(key -> statements.submit(caller, key, request, Attachment.NONE, wait))
        .orElseGet(() -> withoutKey(caller, request, wait));
  }

  private Optional<CompletableFuture<Statement>> run(
      Caller.Member caller,
      String sql,
      SessionCommand command,
      @Nullable Duration timeout,
      Wait wait) {
    if (command instanceof SessionCommand.Begin) {
      return Optional.of(transactions.begin(caller, held, sql, wait.executor()));
    } else if (command instanceof SessionCommand.Commit) {
      return Optional.of(transactions.commit(caller, held, sql, wait));
    } else if (command instanceof SessionCommand.Rollback) {
      return Optional.of(transactions.rollback(caller, held, sql, wait.executor()));
    }
    return commands.run(caller, held, sql, command, initial, timeout, wait.executor());
  }

  /** A command that has failed has changed nothing, and may run again. Not so a COMMIT. */
  private Statement remember(String sql, Statement answer) {
    if (answer.state() == State.SUCCEEDED || answer.outcome() != null) {
      latest.set(new Command(sql, answer));
    }
    return answer;
  }

  private CompletableFuture<Statement> withoutKey(
      Caller.Member caller, StatementRequest request, Wait wait) {
    Undelivered.Sending sending = writes.send(request);
    StatementRequest same = request.withTimeout(Duration.ofSeconds(sending.timeoutSeconds()));
    return CompletableFuture.completedFuture(same)
        .thenCompose(it -> statements.submit(caller, sending.key(), it, Attachment.NONE, wait))
        .whenComplete(
            (statement, failure) -> {
              if (failure == null) {
                writes.accepted(sending, statement.id());
              } else {
                writes.failed(sending, failure);
              }
            });
  }
}
