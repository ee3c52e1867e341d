package io.junction.ledger.db;

import static java.util.Objects.requireNonNullElse;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import io.github.resilience4j.circuitbreaker.CallNotPermittedException;
import io.github.resilience4j.circuitbreaker.CircuitBreaker;
import io.github.resilience4j.retry.Retry;
import io.github.resilience4j.retry.RetryConfig;
import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.Jdbi;
import org.jdbi.v3.core.JdbiException;
import org.jdbi.v3.core.result.ResultIterable;
import org.jdbi.v3.core.statement.Query;
import org.jspecify.annotations.Nullable;

/**
 * The connection pool. Calls nest: one made inside a transaction joins it. An outage surfaces as
 * {@link ErrorCode#UNAVAILABLE}, and at once while the circuit breaker is open.
 */
public final class Database implements AutoCloseable {

  /**
   * A transaction holds its workspace's names for some milliseconds while it lands. Work that
   * PostgreSQL has rolled back to end a deadlock is tried again too.
   */
  private static final Retry WHILE_NAMES_HELD =
      Retry.of(
          "names",
          RetryConfig.custom()
              .maxAttempts(60)
              .waitDuration(Duration.ofMillis(30))
              .retryOnException(e -> namesAreHeld(e) || hasState(e, "40P01"))
              .build());

  private final PostgresAddress address;
  private final HikariDataSource pool;
  private final Jdbi jdbi;
  private final CircuitBreaker breaker = Breakers.of("postgres", Database::isOutage);

  public Database(PostgresAddress address) {
    this.address = address;
    HikariConfig config = new HikariConfig();
    config.setPoolName("ledger");
    config.setJdbcUrl(address.jdbcUrl());
    config.setDataSourceProperties(address.properties());
    config.setSchema(PostgresAddress.SCHEMA);
    config.setTransactionIsolation("TRANSACTION_READ_COMMITTED");
    config.setMaximumPoolSize(16);
    config.setMinimumIdle(4);
    config.setConnectionTimeout(3_000);
    config.setValidationTimeout(1_000);
    config.setInitializationFailTimeout(-1);
    // A worker that is paused inside a transaction must not keep its row locks.
    config.setConnectionInitSql(
        "SET idle_in_transaction_session_timeout = '5s';" + PostgresAddress.SESSION_SETUP);
    pool = new HikariDataSource(config);
    jdbi = Columns.install(Jdbi.create(pool));
  }

  /** Brings the schema up to date. Workers that start together take turns. */
  public void migrate() {
    Migrations.apply(address);
  }

  public PostgresAddress address() {
    return address;
  }

  /** Runs statements that each commit by themselves. */
  public <T> T query(Function<Handle, T> work) {
    return guarded(() -> jdbi.withHandle(work::apply));
  }

  public void run(Consumer<Handle> work) {
    query(
        handle -> {
          work.accept(handle);
          return true;
        });
  }

  /** The rows of a query: records by their columns' names, anything else from the first column. */
  public <T> List<T> list(Class<T> type, String sql, @Nullable Object... arguments) {
    return query(handle -> rows(handle.select(sql, arguments), type).list());
  }

  /** Like {@link #list}, for a query with at most one row. */
  public <T> Optional<T> find(Class<T> type, String sql, @Nullable Object... arguments) {
    return query(handle -> rows(handle.select(sql, arguments), type).findOne());
  }

  /** Like {@link #list}, for a query with exactly one row. */
  public <T> T one(Class<T> type, String sql, @Nullable Object... arguments) {
    return query(handle -> rows(handle.select(sql, arguments), type).one());
  }

  /** Returns how many rows the statement changed. */
  public int update(String sql, @Nullable Object... arguments) {
    return query(handle -> handle.execute(sql, arguments));
  }

  /** Whether the statement changed a row. */
  public boolean tryUpdate(String sql, @Nullable Object... arguments) {
    return update(sql, arguments) > 0;
  }

  /** Runs once the surrounding transaction has committed. */
  public void afterCommit(Runnable work) {
    run(handle -> handle.afterCommit(work));
  }

  public <T> T transaction(Function<Handle, T> work) {
    return guarded(() -> jdbi.inTransaction(work::apply));
  }

  public void inTransaction(Consumer<Handle> work) {
    transaction(
        handle -> {
          work.accept(handle);
          return true;
        });
  }

  public void ping() {
    run(handle -> handle.execute("SELECT 1"));
  }

  /** Whether a failure is PostgreSQL's refusal of a duplicate. */
  public static boolean isDuplicate(Throwable failure) {
    return hasState(failure, "23505");
  }

  /** Maps rows as {@link #list} does, for a query with named arguments. */
  public static <T> ResultIterable<T> rows(Query query, Class<T> type) {
    return type.isRecord() ? query.map(Columns.to(type)) : query.mapTo(type);
  }

  private <T> T guarded(Supplier<T> work) {
    try {
      // A nested call is part of one that the breaker has already let in.
      return jdbi.getHandleScope().get() == null
          ? WHILE_NAMES_HELD.executeSupplier(() -> breaker.executeSupplier(work))
          : work.get();
    } catch (CallNotPermittedException | JdbiException e) {
      if (e instanceof CallNotPermittedException || isOutage(e)) {
        throw new JunctionException(
            ErrorCode.UNAVAILABLE,
            "PostgreSQL is not answering. Send the request again with the same key.",
            e);
      } else if (namesAreHeld(e) && jdbi.getHandleScope().get() == null) {
        throw new JunctionException(
            ErrorCode.UNAVAILABLE,
            "A transaction that changes this workspace's names is landing. Send the request again.",
            e);
      }
      throw e;
    }
  }

  private static boolean namesAreHeld(Throwable failure) {
    return hasState(failure, "55P03");
  }

  private static boolean hasState(Throwable failure, String state) {
    return failure.getCause() instanceof SQLException e && state.equals(e.getSQLState());
  }

  private static boolean isOutage(Throwable failure) {
    for (Throwable t = failure; t != null; t = t.getCause()) {
      if (t instanceof SQLTransientConnectionException) {
        return true;
      } else if (t instanceof SQLException e) {
        // Connection lost, out of resources, shut down, or timed out in a transaction.
        String state = requireNonNullElse(e.getSQLState(), "08");
        return Stream.of("08", "53", "57", "25P03").anyMatch(state::startsWith);
      }
    }
    return false;
  }

  @Override
  public void close() {
    pool.close();
  }
}
