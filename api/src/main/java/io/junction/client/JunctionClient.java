package io.junction.client;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.junction.contract.ErrorCode;
import io.junction.contract.IdempotencyKeys;
import io.junction.contract.Json;
import io.junction.contract.JunctionException;
import io.junction.contract.Overview;
import io.junction.contract.QueryResult;
import io.junction.contract.ResultFormat;
import io.junction.contract.SqlContext;
import io.junction.contract.SqlSetting;
import io.junction.contract.Statement;
import io.junction.contract.StatementError;
import io.junction.contract.StatementPage;
import io.junction.contract.StatementRequest;
import io.junction.contract.Task;
import java.io.InputStream;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A client of Junction's HTTP API. It is immutable and safe to share between threads.
 *
 * <p>A refusal is thrown as a {@link JunctionException}. A statement that ran and failed is
 * returned, with its error.
 */
public final class JunctionClient {

  static final Duration DEFAULT_WAIT = Duration.ofSeconds(30);
  private static final Duration MAX_WAIT = Duration.ofSeconds(60);
  private static final Duration CHANGES_TIMEOUT = Duration.ofMinutes(10);
  private static final int HISTORY_PAGE_SIZE = 100;
  private static final String STATEMENTS = "/v1/statements";

  private final Transport transport;

  private JunctionClient(Transport transport) {
    this.transport = transport;
  }

  public static JunctionClient create(URI url, String token) {
    return new JunctionClient(Transport.to(url, token));
  }

  /** A client that acts as an end user. The token must have been made with act_as_users. */
  public JunctionClient asUser(String name) {
    return new JunctionClient(transport.withHeader("Junction-User", HttpCall.name("user", name)));
  }

  /** A client whose requests name their workspace. */
  public JunctionClient inWorkspace(String name) {
    return new JunctionClient(
        transport.withHeader("Junction-Workspace", HttpCall.name("workspace", name)));
  }

  /** A client that keeps sending for this long after a failure. The default is two minutes. */
  public JunctionClient withPatience(Duration patience) {
    return new JunctionClient(
        transport.withRetries(old -> new RetryPolicy(patience, old.condition())));
  }

  /** A client that asks, with the latest failure, all through each pause whether to go on. */
  public JunctionClient resendingWhile(Predicate<JunctionException> wanted) {
    return new JunctionClient(transport.withRetries(old -> new RetryPolicy(old.limit(), wanted)));
  }

  /** Sends a statement once, and returns it when it has ended or the wait is over. */
  public Statement submit(StatementRequest request, @Nullable String key, Duration wait) {
    return transport.send(submission(request, key, wait), Statement.class);
  }

  /** Like {@link #submit}, but sends it again with the same key for as long as it is unsure. */
  public Statement start(StatementRequest request, String key, Duration wait) {
    return start(submission(request, key, wait), key);
  }

  Statement start(HttpCall submission, String key) {
    try {
      return transport.sendWithRetries(submission, Statement.class);
    } catch (JunctionException e) {
      throw e.refusal() ? e : unknown(e, "Send it again with the key " + key + " to find out.");
    }
  }

  /** Runs a statement until it ends, under a random key. */
  public Statement run(String sql) {
    return run(StatementRequest.of(sql), null);
  }

  /**
   * Runs a statement until it ends. A write lands at most once, however often it had to be sent.
   *
   * @param key null for a random one
   * @throws JunctionException with {@code UNAVAILABLE}, naming the key, once the retries have run
   *     out
   */
  public Statement run(StatementRequest request, @Nullable String key) {
    if (request.task() instanceof Task.Begin) {
      throw JunctionException.invalid(
          "A transaction stays open until it is ended. Open it with transactions().begin.");
    }
    String usedKey = IdempotencyKeys.orRandom(key);
    return finish(start(request, usedKey, DEFAULT_WAIT), usedKey);
  }

  Statement finish(Statement started, String usedKey) {
    Statement statement = started;
    while (!statement.ended()) {
      try {
        statement = refresh(statement, DEFAULT_WAIT);
      } catch (JunctionException e) {
        // The statement was accepted, so even a refusal here must not read as "nothing changed".
        String advice = "Ask for statement %s, or send it again with the key %s.";
        throw unknown(e, advice.formatted(statement.id(), usedKey));
      }
    }
    return statement;
  }

  /**
   * Reverses a write, or a whole transaction. For a key or options, run {@link
   * StatementRequest#undo}.
   */
  public Statement undo(UUID id) {
    return run(StatementRequest.undo(id), null);
  }

  /** Restores the table that was last dropped under this name. */
  public Statement undrop(String table) {
    return run(StatementRequest.undrop(table), null);
  }

  /** Restores the table that this DROP TABLE dropped. */
  public Statement undrop(String table, UUID droppedBy) {
    return run(StatementRequest.undrop(table, droppedBy), null);
  }

  /**
   * Puts a table's rows back as they were in a snapshot. For a key or options, run {@link
   * StatementRequest#restore(String, long)}.
   */
  public Statement restore(String table, long snapshotId) {
    return run(StatementRequest.restore(table, snapshotId), null);
  }

  /** Puts a table's rows back as they were at a time. */
  public Statement restore(String table, Instant at) {
    return run(StatementRequest.restore(table, at), null);
  }

  /**
   * The rows that a write or a transaction deletes and inserts, with {@code _change} as their first
   * column. There is at least one page, and later ones are fetched as the stream is read.
   *
   * @param table null if it changes only one
   */
  public Stream<QueryResult> changes(UUID id, @Nullable String table) {
    HttpCall call =
        HttpCall.get(STATEMENTS + "/" + id + "/changes")
            .with("table", table)
            .plusTimeout(CHANGES_TIMEOUT);
    return transport.pages(
        transport.send(call, QueryResult.class), QueryResult.class, QueryResult::next);
  }

  /** The write that made a snapshot, if this principal may see it. */
  public Optional<Statement> statementOf(long snapshotId) {
    return history(HistoryFilter.ALL.withSnapshot(snapshotId)).findFirst();
  }

  /** Asks once for a statement, and returns it when it has ended or the wait is over. */
  public Statement get(UUID id, Duration wait) {
    return transport.send(lookup(id, wait), Statement.class);
  }

  /** Like {@link #get}, but asks again when unsure, and keeps {@code replayed}. */
  public Statement refresh(Statement earlier, Duration wait) {
    Statement now = transport.sendWithRetries(lookup(earlier.id(), wait), Statement.class);
    return earlier.replayed() ? now.asReplay() : now;
  }

  /** Waits until a statement has ended. */
  public Statement await(UUID id) {
    Statement statement;
    do {
      statement = transport.sendWithRetries(lookup(id, DEFAULT_WAIT), Statement.class);
    } while (!statement.ended());
    return statement;
  }

  /** Asks to cancel. The statement may still be running, and a write may yet commit. */
  public Statement cancel(UUID id) {
    return transport.sendWithRetries(
        HttpCall.post(STATEMENTS + "/" + id + "/cancel", null), Statement.class);
  }

  /** Ledger entries, newest first. Later pages are fetched as the stream is read. */
  public Stream<Statement> history(HistoryFilter filter) {
    Integer limit = filter.limit();
    HttpCall call =
        HttpCall.get(STATEMENTS)
            .with("table", filter.table())
            .with("principal", filter.principal())
            .with("outcome", filter.outcome())
            .with("key", filter.key())
            .with("snapshot_id", filter.snapshotId())
            .with("workspace", filter.workspace())
            .with("limit", limit == null ? null : Math.min(limit, HISTORY_PAGE_SIZE));
    return statements(call).limit(limit == null ? Long.MAX_VALUE : limit);
  }

  /**
   * Running and recent queries, newest first and without their rows: the caller's own, and for an
   * owner all of the workspace's. Later pages are fetched as the stream is read.
   */
  public Stream<Statement> queries(QueryFilter filter) {
    return statements(
        HttpCall.get(STATEMENTS)
            .with("kind", "query")
            .with("principal", filter.principal())
            .with("state", filter.state())
            .with("workspace", filter.workspace()));
  }

  private Stream<Statement> statements(HttpCall call) {
    return transport
        .pages(transport.send(call, StatementPage.class), StatementPage.class, StatementPage::next)
        .flatMap(page -> page.statements().stream());
  }

  /** The pages of a query's result, fetched as the stream is read. */
  public Stream<QueryResult> pages(Statement query) {
    QueryResult first = query.result();
    if (first == null) {
      StatementError error = query.error();
      throw error == null
          ? JunctionException.invalid(
              "Statement " + query.id() + " has no result: it is a write, or has not ended.")
          : error.toException();
    }
    return transport.pages(first, QueryResult.class, QueryResult::next);
  }

  /** All rows of a query, with one page in memory at a time. A failed query throws its error. */
  public Stream<List<JsonNode>> rows(Statement query) {
    return pages(query).flatMap(page -> page.rows().stream());
  }

  /**
   * The whole result of a query that has succeeded, or of a script that ends in one, as a file. The
   * caller closes it. Reading fails if it is cut short.
   */
  public InputStream download(UUID id, ResultFormat format) {
    return transport.open(HttpCall.get(STATEMENTS + "/" + id + "/result").with("format", format));
  }

  /** How the writes that this caller may see have fared in the window up to now. */
  public Overview overview(Duration window) {
    return transport.send(
        HttpCall.get("/v1/overview").with("window_seconds", window.toSeconds()), Overview.class);
  }

  public CatalogApi catalog() {
    return new CatalogApi(transport);
  }

  public TablesApi tables() {
    return new TablesApi(transport, this);
  }

  public TransactionsApi transactions() {
    return new TransactionsApi(transport, this);
  }

  public OperationsApi operations() {
    return new OperationsApi(transport);
  }

  public WorkspacesApi workspaces() {
    return new WorkspacesApi(transport);
  }

  public TokensApi tokens() {
    return new TokensApi(transport);
  }

  public AccessApi access() {
    return new AccessApi(transport);
  }

  public UpkeepApi upkeep() {
    return new UpkeepApi(transport);
  }

  private static HttpCall submission(
      StatementRequest request, @Nullable String key, Duration wait) {
    request.checkSize();
    ObjectNode body = Json.mapper().valueToTree(request);
    body.put("wait_seconds", seconds(wait));
    body.properties().removeIf(field -> field.getValue().isNull());
    body.remove(List.of("task", "context"));
    if (request.context() != null) {
      String zone = request.context().get(SqlSetting.TIME_ZONE);
      if (!request.context().equals(SqlContext.NONE.with(SqlSetting.TIME_ZONE, zone))) {
        throw JunctionException.invalid(
            "Over HTTP, a request's context is only its time zone. Send the rest in a script.");
      }
      body.put("time_zone", zone);
    }
    String path = STATEMENTS;
    if (request.task() instanceof Task.Script) {
      body.put("script", true);
    } else if (request.task() instanceof Task.Begin begin) {
      path = TransactionsApi.PATH;
      body.remove(List.of("sql", "parameters", "wait_seconds"));
      if (!request.dryRun()) {
        body.remove("dry_run");
      }
      if (begin.name() != null) {
        body.put("name", begin.name());
      }
    } else if (request.task() != null) {
      path = pathOf(request.task());
      body.remove(List.of("sql", "parameters", "namespace"));
      if (request.task() instanceof Task.Restore restore) {
        body.put("snapshot_id", Objects.toString(restore.snapshotId(), null));
        body.put("at", Objects.toString(restore.at(), null));
      } else if (request.task() instanceof Task.Undrop undrop && undrop.droppedBy() != null) {
        body.put("dropped_by", undrop.droppedBy().toString());
      } else if (request.task() instanceof Task.Maintain maintain) {
        body.set("tasks", Json.mapper().valueToTree(maintain.tasks()));
      }
    }
    return HttpCall.post(path, body)
        .withKey(key == null ? null : IdempotencyKeys.check(key))
        .plusTimeout(wait);
  }

  private static String pathOf(Task task) {
    if (task instanceof Task.Load) {
      throw JunctionException.invalid("A load needs its file. Send it with tables().load.");
    } else if (task instanceof Task.Restore restore) {
      return pathOf(restore.table(), "restore");
    } else if (task instanceof Task.Erase) {
      throw JunctionException.invalid("An erase needs its condition. Send it with tables().erase.");
    } else if (task instanceof Task.Maintain maintain) {
      return pathOf(maintain.table(), "maintain");
    }
    return task instanceof Task.Undo undo
        ? STATEMENTS + "/" + undo.statement() + "/undo"
        : pathOf(((Task.Undrop) task).table(), "undrop");
  }

  private static String pathOf(String table, String verb) {
    return "/v1/tables/" + HttpCall.name("table", table) + "/" + verb;
  }

  private static HttpCall lookup(UUID id, Duration wait) {
    return HttpCall.get(STATEMENTS + "/" + id)
        .with("wait_seconds", seconds(wait))
        .plusTimeout(wait);
  }

  static long seconds(Duration wait) {
    if (wait.isNegative() || wait.compareTo(MAX_WAIT) > 0) {
      throw JunctionException.invalid("One call waits for 0 to 60 seconds, not " + wait + ".");
    }
    return wait.plusMillis(999).toSeconds();
  }

  static JunctionException unknown(JunctionException cause, String advice) {
    return new JunctionException(
        cause.refusal() ? ErrorCode.UNAVAILABLE : cause.code(),
        cause.detail() + " The statement's outcome is not known. " + advice,
        cause);
  }
}
