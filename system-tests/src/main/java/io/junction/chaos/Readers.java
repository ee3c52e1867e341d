package io.junction.chaos;

import io.junction.client.JunctionClient;
import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.contract.Statement;
import io.junction.contract.StatementRequest;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.TimeoutException;
import java.util.function.BooleanSupplier;

/** Reads the totals of the bank that was written last, again and again. */
record Readers(List<JunctionClient> workers, ChaosHistory history) {
  private static final Duration PAUSE = Duration.ofMillis(1500);
  private static final Duration TIMEOUT = Duration.ofMinutes(4);

  /** The ways to read three tables as of one moment. */
  enum Way {
    ONE_QUERY,
    /** An open transaction with a query for each table. */
    TRANSACTION
  }

  /** What a reader saw: each table's total. */
  record Reading(Bank bank, Way way, UUID statement, List<Long> totals) {}

  void read(Way way, BooleanSupplier wanted) throws InterruptedException {
    for (int turn = 0; wanted.getAsBoolean(); turn++) {
      Optional<Bank> bank = Bank.lastIn(history.sent());
      if (bank.isPresent()) {
        Calls calls = new Calls(workers, turn, Instant.now().plus(TIMEOUT), why -> {});
        try {
          List<Statement> queries =
              way == Way.ONE_QUERY
                  ? inOneQuery(bank.get(), calls)
                  : inTransaction(bank.get(), calls);
          List<Long> totals =
              queries.stream()
                  .flatMap(query -> workers.get(0).rows(query))
                  .map(row -> row.get(0).asLong())
                  .toList();
          history.read(new Reading(bank.get(), way, queries.get(0).id(), totals));
        } catch (JunctionException | TimeoutException e) {
          history.readFailed(e.toString());
        }
      }
      Thread.sleep(PAUSE.toMillis());
    }
  }

  private static List<Statement> inOneQuery(Bank bank, Calls calls)
      throws InterruptedException, TimeoutException {
    StatementRequest query = StatementRequest.of(String.join(" UNION ALL ", bank.totals()));
    return List.of(calls.end(worker -> worker.submit(query, null, Calls.WAIT)).orThrow());
  }

  private static List<Statement> inTransaction(Bank bank, Calls calls)
      throws InterruptedException, TimeoutException {
    OpenTransaction transaction = new OpenTransaction(calls, "read-" + UUID.randomUUID(), TIMEOUT);
    boolean whole = transaction.run(bank.totals());
    transaction.rollback();
    if (!whole) {
      throw new JunctionException(ErrorCode.UNAVAILABLE, transaction.failure());
    }
    return transaction.succeeded();
  }
}
