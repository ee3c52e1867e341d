package io.junction.service.read;

import static java.util.Objects.requireNonNull;

import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.contract.QueryResult;
import io.junction.contract.StatementError;
import io.junction.engine.Polling;
import io.junction.ledger.access.Isolation;
import io.junction.ledger.access.Rights;
import io.junction.ledger.access.Secret;
import io.junction.ledger.access.Subject;
import io.junction.ledger.query.Queries;
import io.junction.service.gate.Limits;
import io.junction.service.gate.WrittenTables;
import jakarta.inject.Inject;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.FutureTask;
import org.apache.iceberg.exceptions.NotFoundException;
import org.jspecify.annotations.Nullable;

/**
 * Shows the rows that a write changed. The worker reads them, and stores them as a query's pages.
 */
public final class Changes {
  private static final Duration TIMEOUT = Duration.ofMinutes(10);

  private final WrittenTables written;
  private final Limits limits;
  private final Reads reads;
  private final Reads.ResultLimit limit;
  private final Queries queries;
  private final Results results;

  @Inject
  Changes(
      WrittenTables written,
      Limits limits,
      Reads reads,
      Reads.ResultLimit limit,
      Queries queries,
      Results results) {
    this.written = written;
    this.limits = limits;
    this.reads = reads;
    this.limit = limit;
    this.queries = queries;
    this.results = results;
  }

  /** The first page. The table may be left out if the write has only one. */
  public CompletableFuture<QueryResult> of(Rights rights, UUID statement, @Nullable String table) {
    limits.checkRate(rights.subject().workspace());
    WrittenTables.Written write = written.readable(rights, statement, table);
    return reads.withSlot(
        rights.subject(),
        threads ->
            CompletableFuture.supplyAsync(
                () -> results.page(rights, store(rights.subject(), statement, write, threads), 0),
                threads));
  }

  private UUID store(
      Subject subject, UUID statement, WrittenTables.Written write, Executor threads) {
    UUID id = UUID.randomUUID();
    // Nobody gets the credential: no engine takes part. An erasure finds the pages by their table.
    queries.start(
        id,
        subject,
        "CHANGES",
        "CHANGES " + statement,
        Secret.mint(Secret.Kind.QUERY),
        List.of(write.datasetId()),
        Isolation.NONE);
    FutureTask<Spool> work = new FutureTask<>(() -> spool(id, write));
    long deadline = System.nanoTime() + TIMEOUT.toNanos();
    try {
      threads.execute(work);
      // This thread ends the query, since a heartbeat takes any end for a cancel.
      Polling.await(work, () -> deadline - System.nanoTime() > 0 && queries.heartbeat(id))
          .orElseThrow(
              () ->
                  deadline - System.nanoTime() > 0
                      ? stopped(id, ErrorCode.CONFLICT, "The comparison was cancelled. Ask again.")
                      : stopped(
                          id,
                          ErrorCode.TOO_LARGE,
                          "The write's files could not be compared in 10 minutes. Query the table with VERSION AS OF."))
          .finish();
      return id;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw stopped(id, ErrorCode.UNAVAILABLE, "The worker is stopping. Ask again.");
    } catch (ExecutionException e) {
      throw failed(id, requireNonNull(e.getCause()));
    } finally {
      work.cancel(true);
    }
  }

  private Spool spool(UUID id, WrittenTables.Written write) {
    ChangedRows rows = new ChangedRows(write.table(), write.span());
    if (rows.size() > limit.rows()) {
      throw new JunctionException(
          ErrorCode.TOO_LARGE,
          "The changes are %s rows, and a result holds %s. Query the table with VERSION AS OF."
              .formatted(rows.size(), limit.rows()));
    }
    Spool spool = new Spool(queries, id, limit, Spool.Cut.NONE);
    rows.sendTo(spool);
    return spool;
  }

  private JunctionException failed(UUID id, Throwable cause) {
    if (cause instanceof JunctionException own) {
      return stopped(id, own.code(), own.detail());
    } else if (cause instanceof NotFoundException) {
      return stopped(
          id, ErrorCode.CONFLICT, "A file of the write is gone from storage, as after an expiry.");
    }
    JunctionException failure =
        stopped(id, ErrorCode.INTERNAL, "The write's files could not be read.");
    return new JunctionException(failure.code(), failure.detail(), cause);
  }

  private JunctionException stopped(UUID id, ErrorCode code, String why) {
    queries.stop(id, StatementError.of(code, why));
    return new JunctionException(code, why);
  }
}
