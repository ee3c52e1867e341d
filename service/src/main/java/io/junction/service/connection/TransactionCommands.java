package io.junction.service.connection;

import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.contract.Outcome;
import io.junction.contract.Statement;
import io.junction.contract.StatementRequest;
import io.junction.engine.QueryEngine;
import io.junction.ledger.access.Caller;
import io.junction.ledger.connection.ConnectionState;
import io.junction.ledger.operation.Operation;
import io.junction.ledger.operation.Operations;
import io.junction.service.statement.StatementService;
import io.junction.service.statement.StatementService.Attachment;
import io.junction.service.statement.TransactionService;
import io.junction.service.statement.Wait;
import jakarta.inject.Inject;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * BEGIN, COMMIT and ROLLBACK. A connection enters a transaction before that opens, and leaves it
 * only by COMMIT or ROLLBACK. In between, each statement names it and is refused unless it is open.
 * So none lands by itself while its client believes in a transaction.
 */
final class TransactionCommands {
  /** How long ROLLBACK waits for the transaction's keys and files to be given up. */
  private static final int ROLLBACK_SECONDS = 10;

  private final StatementService statements;
  private final TransactionService transactions;
  private final Operations operations;
  private final Rollbacks rollbacks;
  private final QueryEngine engine;

  @Inject
  TransactionCommands(
      StatementService statements,
      TransactionService transactions,
      Operations operations,
      Rollbacks rollbacks,
      QueryEngine engine) {
    this.engine = engine;
    this.statements = statements;
    this.transactions = transactions;
    this.operations = operations;
    this.rollbacks = rollbacks;
  }

  /** After a BEGIN that has failed, the connection takes another, or a ROLLBACK. */
  CompletableFuture<Statement> begin(
      Caller.Member caller, HeldState held, String sql, Executor executor) {
    UUID current = held.get().transaction();
    if (current != null && operations.find(current).isPresent()) {
      throw new JunctionException(
          ErrorCode.CONFLICT,
          "This connection is in the transaction %s. End it with COMMIT or ROLLBACK first."
              .formatted(current));
    }
    // The request may be refused before it has an id.
    held.enter(UUID.randomUUID());
    refuseKey(sql);
    Attachment enter =
        new Attachment(
            (id, plan) -> {
              held.enter(id);
              return List.of();
            },
            id -> {});
    return statements
        .submit(caller, null, StatementRequest.begin(null), enter, Wait.ofSeconds(0, executor))
        .thenApply(
            begun ->
                begun.ended() ? begun.orThrow() : Answers.done(caller.subject(), "BEGIN", sql));
  }

  /** A BEGIN with options, or with statements and no COMMIT, counts as one that has failed. */
  void refuseOtherBeginnings(HeldState held, String text) {
    if (held.get().transaction() != null
        || !engine.beginsScript(text)
        || engine.sessionCommand(text).isPresent()) {
      return;
    }
    try {
      var unused = engine.split(text);
    } catch (JunctionException e) {
      held.enter(UUID.randomUUID());
      throw new JunctionException(
          e.code(),
          "BEGIN has failed. Send it by itself and without options, or send ROLLBACK. "
              + e.detail(),
          e);
    }
  }

  /** Gives the transaction's own statement, which fails if nothing has landed. */
  CompletableFuture<Statement> commit(Caller.Member caller, HeldState held, String sql, Wait wait) {
    refuseKey(sql);
    ConnectionState state = held.get();
    UUID id = state.transaction();
    if (id == null) {
      // A client that has reconnected must not take its lost transaction for committed.
      throw new JunctionException(
          ErrorCode.CONFLICT,
          "This connection is in no transaction, so COMMIT has committed nothing. Without BEGIN, each statement lands by itself.");
    } else if (operations.find(id).isEmpty()) {
      throw neverOpened();
    }
    return transactions
        .commit(caller, id.toString(), wait)
        .thenApply(transaction -> leave(held, state, transaction));
  }

  CompletableFuture<Statement> rollback(
      Caller.Member caller, HeldState held, String sql, Executor executor) {
    ConnectionState state = held.get();
    UUID id = state.transaction();
    if (id == null) {
      return CompletableFuture.completedFuture(
          Answers.done(caller.subject(), "ROLLBACK", sql, "This connection is in no transaction."));
    }
    Supplier<Statement> done =
        () -> leave(held, state, Answers.done(caller.subject(), "ROLLBACK", sql));
    Operation entry = rollbacks.rollBack(id).orElse(null);
    if (entry == null) {
      return CompletableFuture.completedFuture(done.get());
    }
    return statements
        .get(caller, id, Wait.ofSeconds(ROLLBACK_SECONDS, executor))
        .thenApply(
            end -> {
              if (!end.ended() && (entry.committing() || entry.committed())) {
                throw new JunctionException(
                    ErrorCode.UNAVAILABLE,
                    "The transaction %s is being committed, and may land. Send ROLLBACK again."
                        .formatted(id));
              }
              Statement answer = done.get();
              if (end.outcome() == Outcome.COMMITTED) {
                throw new JunctionException(
                    ErrorCode.CONFLICT,
                    "The transaction %s was committed by another request. Undo reverses it."
                        .formatted(id));
              }
              return answer;
            });
  }

  private static Statement leave(HeldState held, ConnectionState state, Statement answer) {
    held.change(state, state.inTransaction(null));
    return answer;
  }

  /** Puts the gate's refusal in a connection's terms, if its transaction is the cause. */
  Throwable explain(Throwable failure, @Nullable UUID transaction) {
    if (transaction == null
        || !(failure instanceof JunctionException e)
        || (e.code() != ErrorCode.CONFLICT && e.code() != ErrorCode.NOT_FOUND)) {
      return failure;
    }
    Operation entry = operations.find(transaction).orElse(null);
    if (entry == null) {
      return neverOpened();
    } else if (entry.mayRun()) {
      return failure;
    }
    String how =
        entry.committed() || entry.committing()
            ? "was committed by another request"
            : entry.state().cancelRequested() ? "was rolled back" : "has failed or expired";
    return new JunctionException(
        ErrorCode.CONFLICT,
        "The transaction %s %s, and the statement was not run. Send ROLLBACK to leave it."
            .formatted(transaction, how),
        failure);
  }

  private void refuseKey(String sql) {
    if (KeyComments.keyOf(sql, engine).isPresent()) {
      throw JunctionException.invalid(
          "BEGIN and COMMIT take no key. Put it on a write, or send BEGIN; …; COMMIT as one text with the key.");
    }
  }

  private static JunctionException neverOpened() {
    return new JunctionException(
        ErrorCode.CONFLICT,
        "BEGIN has failed, so the statement was not run. Send BEGIN again, or ROLLBACK.");
  }
}
