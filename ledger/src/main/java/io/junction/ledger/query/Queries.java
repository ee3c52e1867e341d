package io.junction.ledger.query;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.junction.contract.ErrorCode;
import io.junction.contract.Json;
import io.junction.contract.QueryResult;
import io.junction.contract.State;
import io.junction.contract.StatementError;
import io.junction.ledger.access.Isolation;
import io.junction.ledger.access.Secret;
import io.junction.ledger.access.Subject;
import io.junction.ledger.db.Database;
import io.junction.ledger.index.Dataset;
import io.junction.ledger.index.Workspace;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.BiConsumer;
import java.util.function.LongFunction;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/** Queries and their pages, spooled here so that any worker can serve the next page. */
@Singleton
public final class Queries {
  /** A running query whose worker has sent no heartbeat for this long has lost that worker. */
  static final Duration HEARTBEAT_TIMEOUT = Duration.ofSeconds(15);

  /** What a caller is told who asks for a query that is gone. */
  public static final String EXPIRY =
      "Results expire, and the oldest go early when a workspace has stored too many; run the query again.";

  /** About what a query's row and its index entries take, beside its text. */
  private static final int ROW_BYTES = 1_024;

  private static final String FITS = ResultQuota.fits("q.workspace_id");
  private static final String COLUMNS =
      """
      q.id, q.seq, q.workspace_id, w.name AS workspace, q.principal, q.verb, q.sql, q.admitted, q.transaction_id, q.moment, q.state,
      q.columns, q.pages, q.total_rows, q.truncated, q.error, q.created_at, q.closed_at,
      q.state = 'running' AND q.heartbeat_at < now() - make_interval(secs => %s) AS abandoned
      """
          .formatted(HEARTBEAT_TIMEOUT.toSeconds());

  /** A list cuts the text as the ledger's does. */
  private static final String LISTED =
      COLUMNS.replace(
          "q.sql,",
          "CASE WHEN length(q.sql) > 10000 THEN left(q.sql, 10000) || '…' ELSE q.sql END AS sql,");

  /** Which queries to list. A field that is null matches all. */
  public record Filter(
      @Nullable UUID workspaceId, @Nullable String principal, @Nullable State state) {}

  /**
   * How results are kept.
   *
   * @param lifetime from the end of their query
   * @param workspaceBytes the most that one workspace's queries take together
   */
  public record Retention(Duration lifetime, long workspaceBytes) {}

  /**
   * One query.
   *
   * @param admitted the ids and revisions of the datasets that the gate admitted
   * @param columns the result's columns as JSON, once it has succeeded
   * @param pages 0 until then, and for one whose rows are not stored
   * @param truncated whether it has more rows than were asked for and stored
   * @param abandoned whether it is running and its worker has stopped reporting
   */
  public record Query(
      UUID id,
      long seq,
      UUID workspaceId,
      String workspace,
      String principal,
      String verb,
      String sql,
      List<UUID> admitted,
      @Nullable UUID transactionId,
      @Nullable Long moment,
      State state,
      @Nullable String columns,
      int pages,
      @Nullable Long totalRows,
      boolean truncated,
      @Nullable StatementError error,
      Instant createdAt,
      @Nullable Instant closedAt,
      boolean abandoned) {}

  private final Database db;
  private final Duration lifetime;
  private final ResultQuota quota;
  private final Map<State, LongAdder> ended = new ConcurrentHashMap<>();
  private final Cache<Secret, Workspace> startedHere =
      Caffeine.newBuilder().maximumSize(10_000).expireAfterWrite(Duration.ofSeconds(10)).build();

  @Inject
  public Queries(Database db, Retention retention) {
    this.db = db;
    this.lifetime = retention.lifetime();
    this.quota = new ResultQuota(db, retention.workspaceBytes());
  }

  public void start(
      UUID id,
      Subject subject,
      String verb,
      String sql,
      Secret credential,
      List<UUID> admitted,
      Isolation isolation) {
    long bytes = ROW_BYTES + (long) sql.getBytes(UTF_8).length;
    UUID workspaceId = subject.workspace().id();
    LongPredicate insert =
        mayBeUsed ->
            db.tryUpdate(
                "INSERT INTO queries (id, workspace_id, principal, verb, sql, credential_hash, admitted, bytes, transaction_id, moment) SELECT ?, ?, ?, ?, ?, ?, ?, ?, CAST(? AS uuid), CAST(? AS bigint) WHERE "
                    + ResultQuota.fits("?"),
                id,
                workspaceId,
                subject.principal(),
                verb,
                sql,
                credential.hash(),
                admitted.toArray(UUID[]::new),
                bytes,
                isolation.transactionId(),
                isolation.moment(),
                workspaceId,
                mayBeUsed);
    if (!insert.test(quota.mayBeUsed(bytes))) {
      quota.makeRoom(workspaceId, bytes);
      var unused = insert.test(Long.MAX_VALUE);
    }
    startedHere.put(credential, subject.workspace());
  }

  /**
   * The workspace, as it was at the start, of a query that this process has just started. The query
   * may have ended.
   */
  public Optional<Workspace> workspaceIfStartedHere(Secret credential) {
    return Optional.ofNullable(startedHere.getIfPresent(credential));
  }

  /** The query, unless it has expired. One whose worker has died is failed first. */
  public Optional<Query> find(UUID id) {
    Optional<Query> query = first("q.id = ?", id);
    if (query.isPresent() && query.get().abandoned()) {
      failAbandoned(id);
      return first("q.id = ?", id);
    }
    return query;
  }

  /** Those that have not expired, newest first. Those whose worker has died are failed first. */
  public List<Query> list(Filter filter, long beforeSeq, int limit) {
    StringBuilder where = new StringBuilder("q.seq < ?");
    List<Object> values = new ArrayList<>();
    values.add(beforeSeq);
    BiConsumer<String, @Nullable Object> equal =
        (column, value) -> {
          if (value != null) {
            where.append(" AND q.").append(column).append(" = ?");
            values.add(value);
          }
        };
    equal.accept("workspace_id", filter.workspaceId());
    equal.accept("principal", filter.principal());
    String abandoned =
        "SELECT q.id FROM queries q WHERE %s AND q.state = 'running' AND q.heartbeat_at < now() - make_interval(secs => %s)"
            .formatted(where, HEARTBEAT_TIMEOUT.toSeconds());
    db.list(UUID.class, abandoned, values.toArray()).forEach(this::failAbandoned);
    equal.accept("state", filter.state());
    return db.list(
        Query.class,
        """
        SELECT %s FROM queries q JOIN workspaces w ON w.id = q.workspace_id
        WHERE %s AND (q.closed_at IS NULL OR q.closed_at > now() - make_interval(secs => %s))
        ORDER BY q.seq DESC LIMIT %s
        """
            .formatted(LISTED, where, lifetime.toSeconds(), limit),
        values.toArray());
  }

  private void failAbandoned(UUID id) {
    String why = "The worker that ran the query stopped. Send the query again.";
    stop(id, StatementError.of(ErrorCode.ENGINE_UNAVAILABLE, why));
  }

  /** The running query that has this credential. */
  public Optional<Query> running(Secret credential) {
    return first("q.credential_hash = ? AND q.state = 'running'", credential.hash())
        .filter(query -> !query.abandoned());
  }

  /** Says that the worker is alive. False if the query was stopped. */
  public boolean heartbeat(UUID id) {
    return db.tryUpdate(
        "UPDATE queries SET heartbeat_at = now() WHERE id = ? AND state = 'running'", id);
  }

  /** Stores a page, unless the query has been stopped. Its workspace's oldest results make room. */
  public void addPage(UUID id, int number, String rows) {
    int bytes = rows.getBytes(UTF_8).length;
    String sql =
        """
        WITH query AS (UPDATE queries q SET bytes = bytes + ? WHERE id = ? AND state = 'running' AND %s RETURNING id)
        INSERT INTO query_pages (query_id, number, rows) SELECT id, ?, ? FROM query RETURNING query_id
        """
            .formatted(FITS);
    withRoom(id, bytes, mayBeUsed -> db.find(UUID.class, sql, bytes, id, mayBeUsed, number, rows));
  }

  /** Stores the last page in the same way, and with it ends the query. Empty if it was stopped. */
  public Optional<Query> succeed(
      UUID id,
      List<QueryResult.Column> columns,
      int number,
      String rows,
      long totalRows,
      boolean truncated) {
    String json = Json.write(columns);
    int bytes = rows.getBytes(UTF_8).length + json.length();
    String sql =
        """
        WITH query AS (
          UPDATE queries q SET state = 'succeeded', columns = ?, pages = ?, total_rows = ?, truncated = ?,
            bytes = bytes + ?, closed_at = now(), heartbeat_at = now()
          WHERE id = ? AND state = 'running' AND %s RETURNING q.*),
        page AS (INSERT INTO query_pages (query_id, number, rows) SELECT id, ?, ? FROM query)
        SELECT %s FROM query q JOIN workspaces w ON w.id = q.workspace_id
        """
            .formatted(FITS, COLUMNS);
    Optional<Query> query =
        withRoom(
            id,
            bytes,
            mayBeUsed ->
                db.find(
                    Query.class,
                    sql,
                    json,
                    number + 1,
                    totalRows,
                    truncated,
                    bytes,
                    id,
                    mayBeUsed,
                    number,
                    rows));
    count(State.SUCCEEDED, query.isPresent() ? 1 : 0);
    return query;
  }

  /** Ends a running query whose rows went elsewhere. It has no result, not an empty one. */
  public void succeedWithoutRows(UUID id) {
    count(
        State.SUCCEEDED,
        db.update(
            "UPDATE queries SET state = 'succeeded', closed_at = now(), heartbeat_at = now() WHERE id = ? AND state = 'running'",
            id));
  }

  /**
   * Runs a statement that checks the quota itself, and again after making room if it did nothing.
   */
  private <T> Optional<T> withRoom(UUID id, long bytes, LongFunction<Optional<T>> store) {
    Optional<T> stored = store.apply(quota.mayBeUsed(bytes));
    if (stored.isPresent()) {
      return stored;
    }
    db.find(UUID.class, "SELECT workspace_id FROM queries WHERE id = ? AND state = 'running'", id)
        .ifPresent(workspaceId -> quota.makeRoom(workspaceId, bytes));
    return store.apply(Long.MAX_VALUE);
  }

  /** The rows of one page, as a JSON list of lists. */
  public Optional<String> page(UUID id, int number) {
    return db.find(
        String.class, "SELECT rows FROM query_pages WHERE query_id = ? AND number = ?", id, number);
  }

  /** Ends a running query as failed or cancelled, and deletes the pages that it has stored. */
  public void stop(UUID id, StatementError error) {
    State state = error.code() == ErrorCode.CANCELLED ? State.CANCELLED : State.FAILED;
    count(
        state,
        db.transaction(
            h -> {
              int stopped =
                  h.execute(
                      "UPDATE queries SET state = ?, error = ?, bytes = ? + octet_length(sql), closed_at = now(), heartbeat_at = now() WHERE id = ? AND state = 'running'",
                      state,
                      error,
                      ROW_BYTES,
                      id);
              if (stopped > 0) {
                h.execute("DELETE FROM query_pages WHERE query_id = ?", id);
              }
              return stopped;
            }));
  }

  /** How many queries this process has ended in a state. */
  public long endedAs(State state) {
    return ended.getOrDefault(state, new LongAdder()).sum();
  }

  private void count(State state, int queries) {
    ended.computeIfAbsent(state, first -> new LongAdder()).add(queries);
  }

  /** Deletes a few expired queries with their pages. Returns how many. */
  public int pruneSome() {
    return db.update(
        "DELETE FROM queries WHERE id IN (SELECT id FROM queries WHERE heartbeat_at < now() - make_interval(secs => ?) LIMIT 20)",
        Math.max(lifetime.toSeconds(), HEARTBEAT_TIMEOUT.toSeconds()));
  }

  public void delete(UUID id) {
    db.update("DELETE FROM queries WHERE id = ?", id);
  }

  /** How many stored queries read a table. */
  public long countOn(Dataset table) {
    return db.one(
        Long.class,
        "SELECT count(*) FROM queries WHERE workspace_id = ? AND ? = ANY (admitted)",
        table.workspaceId(),
        table.id());
  }

  /**
   * Deletes a few of the queries from before a time that read a table, or ran in a transaction
   * whose text was erased. One that is running stops. Returns how many.
   */
  public int deleteSomeOn(Dataset table, Instant before) {
    return db.update(
        """
        DELETE FROM queries WHERE id IN (SELECT id FROM queries q WHERE workspace_id = ? AND created_at <= ?
          AND (? = ANY (admitted) OR EXISTS (SELECT FROM operations o WHERE o.id = q.transaction_id AND o.erased_by IS NOT NULL))
          LIMIT 20)
        """,
        table.workspaceId(),
        before,
        table.id());
  }

  private Optional<Query> first(String condition, Object argument) {
    return db.find(
        Query.class,
        """
        SELECT %s FROM queries q JOIN workspaces w ON w.id = q.workspace_id
        WHERE (q.closed_at IS NULL OR q.closed_at > now() - make_interval(secs => ?)) AND %s
        """
            .formatted(COLUMNS, condition),
        lifetime.toSeconds(),
        argument);
  }
}
