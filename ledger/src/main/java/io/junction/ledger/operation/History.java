package io.junction.ledger.operation;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toMap;

import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.contract.Outcome;
import io.junction.contract.Statement;
import io.junction.ledger.access.Caller;
import io.junction.ledger.db.Database;
import io.junction.ledger.index.Names;
import io.junction.ledger.query.Queries;
import jakarta.inject.Inject;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.BiConsumer;
import org.jdbi.v3.core.mapper.Nested;
import org.jdbi.v3.core.statement.Query;
import org.jspecify.annotations.Nullable;

/** Ledger entries as callers see them. */
public final class History {
  /** What to list. A null field matches everything. */
  public record Filter(
      @Nullable UUID workspaceId,
      @Nullable String tableName,
      @Nullable UUID datasetId,
      @Nullable String principal,
      @Nullable Outcome outcome,
      @Nullable String key,
      @Nullable Long snapshotId) {}

  /** A statement with its place in the ledger. */
  public record Numbered(long seq, @Nested Statement statement) {}

  /** A write is reported as ended only when its compensation is done. */
  private static final String STATE =
      """
      CASE WHEN (o.outcome = 'open' AND NOT o.staged) OR o.step = 'compensate' THEN 'running'
        WHEN o.outcome <> 'aborted' THEN 'succeeded'
        WHEN o.error ->> 'code' = 'cancelled' THEN 'cancelled' ELSE 'failed' END
      """;

  /** Of a transaction, an owner of some of its tables is shown only what concerns those. */
  private static final String WHOLLY = "(o.principal = :caller OR o.workspace_id = ANY(:owned))";

  private static final String OWNS =
      "EXISTS (SELECT FROM datasets d JOIN schemas h ON h.id = d.schema_id WHERE d.id = part.dataset_id AND ARRAY[d.id, h.id, h.catalog_id] && :owned)";

  /** Otherwise the entry's own table, snapshot and counts would tell of tables that are hidden. */
  private static final String ALL_SHOWN =
      "(<wholly> OR NOT EXISTS (SELECT FROM changed_tables part WHERE part.operation_id = o.id AND NOT <partShown>))";

  private static final String MATCHED =
      """
      CASE WHEN part.dataset_id = :dataset THEN 'table' WHEN EXISTS (SELECT FROM changed_tables t
        WHERE t.operation_id = o.id AND t.dataset_id = part.dataset_id AND t.name_key = :table) THEN 'name' END
      """;

  private static final String MATCH_SHOWN =
      """
      (%s OR EXISTS (SELECT FROM changed_tables part WHERE part.operation_id = o.id
        AND (part.dataset_id = :dataset OR part.name_key = :table) AND <partShown>))
      """
          .formatted(ALL_SHOWN);

  private static final String STATEMENTS =
      """
      CASE WHEN o.action = 'transaction' THEN (
        SELECT coalesce(json_agg(json_build_object('id', part.id, 'state', %s, 'verb', part.verb,
          'table', nullif(part.target, ''), 'engine', part.engine,
          'affected_rows', CASE WHEN part.action <> 'read' THEN part.affected_rows END) ORDER BY part.seq), '[]')
        FROM operations part WHERE part.parent_id = o.id AND part.run = o.run AND NOT part.dry_run AND <partShown>) END
      """
          .formatted(STATE.replaceAll("\\bo\\.", "part."));

  private static final String SELECT =
      """
      SELECT o.seq, o.id, o.step, o.verb, whole.target AS "table", w.name AS workspace, o.principal, o.outcome,
        %2$s AS state,
        whole.snapshot_id, whole.affected_rows, o.dry_run, o.undoes, o.key, o.writer, o.engine, o.attributable, o.created_at, o.closed_at,
        o.attempts_run AS attempts, false AS replayed, o.workflow_id, o.waiting, o.proof, o.error, o.warnings,
        CASE WHEN o.verb != 'TRANSACTION' OR <wholly> THEN %1$s END AS sql,
        CASE WHEN o.outcome = 'committed' AND EXISTS (SELECT FROM operations u WHERE u.undoes = coalesce(o.transaction_id, o.id))
          THEN undone_by(coalesce(o.transaction_id, o.id)) END AS undone_by,
        o.transaction_id AS transaction, o.name, o.receipt, o.maintenance, o.settings,
        CASE WHEN o.action = 'transaction' OR o.verb = 'TRANSACTION' OR (o.verb = 'UNDO' AND o.outcome = 'committed' AND o.dataset_id IS NULL) THEN (
          SELECT coalesce(json_agg(json_build_object('table', name, 'snapshot_id', snapshot_id::text, 'affected_rows', rows, 'matched', <matched>)
            ORDER BY place), '[]') FROM tables_of(o.id) part WHERE <partShown>) END AS tables,
        %3$s AS statements
      FROM operations o JOIN workspaces w ON w.id = o.workspace_id
        LEFT JOIN LATERAL (SELECT nullif(o.target, '') AS target, o.snapshot_id, o.affected_rows WHERE <allShown>) whole ON true
      """
          .replace("<allShown>", ALL_SHOWN);

  private static final String WHOLE = SELECT.formatted("o.sql", STATE, STATEMENTS);
  private static final String WITHOUT_SQL =
      SELECT
          .formatted("NULL", STATE, STATEMENTS)
          .replaceAll("<wholly>|<partShown>", "true")
          .replace("<matched>", "NULL");
  private static final String SHORTENED =
      SELECT.formatted(
          "CASE WHEN length(o.sql) > 10000 THEN left(o.sql, 10000) || '…' ELSE o.sql END",
          STATE,
          "NULL");

  /**
   * A principal sees its own statements, and those on whatever it owns. A transaction and its
   * statements are among the latter only once they have landed.
   */
  private static final String VISIBLE =
      """
      o.workspace_id = :callerWorkspace AND (o.principal = :caller OR o.workspace_id = ANY(:owned)
        OR ((o.outcome = 'committed' OR (o.transaction_id IS NULL AND o.action != 'transaction')) AND (EXISTS (
        SELECT FROM datasets d JOIN schemas s ON s.id = d.schema_id
        WHERE d.id = o.dataset_id AND ARRAY[d.id, s.id, s.catalog_id] && :owned) OR (o.dataset_id IS NULL AND EXISTS (
        SELECT FROM catalogs c JOIN schemas s ON s.catalog_id = c.id
        WHERE (c.id = ANY(:owned) AND starts_with(o.target_key, c.name_key || '.'))
          OR (s.id = ANY(:owned) AND starts_with(o.target_key || '.', c.name_key || '.' || s.name_key || '.'))))
        OR EXISTS (SELECT FROM changed_tables t JOIN datasets d ON d.id = t.dataset_id JOIN schemas s ON s.id = d.schema_id
          WHERE t.operation_id = o.id AND ARRAY[d.id, s.id, s.catalog_id] && :owned))))
      """;

  private final Database db;

  @Inject
  public History(Database db) {
    this.db = db;
  }

  public static JunctionException notFound(UUID id) {
    return new JunctionException(
        ErrorCode.NOT_FOUND,
        "There is no statement " + id + " for this principal. Check the id. " + Queries.EXPIRY);
  }

  /** The statement without its SQL text, which may be large. */
  public Statement brief(UUID id) {
    return findBrief(id).orElseThrow(() -> new IllegalStateException("No ledger entry " + id));
  }

  /** Null for an entry of another engine. */
  public @Nullable String sql(UUID id) {
    return db.find(String.class, "SELECT sql FROM operations WHERE id = ?", id).orElse(null);
  }

  /** The undos that have landed on a table, each with the operation that it reverses. */
  public Map<UUID, UUID> undos(UUID datasetId) {
    return db.query(
        h ->
            h.select(
                    """
                    SELECT id, undoes FROM operations WHERE dataset_id = ? AND undoes IS NOT NULL AND outcome = 'committed'
                    UNION SELECT o.id, o.undoes FROM changed_tables t JOIN operations o ON o.id = t.operation_id
                    WHERE t.dataset_id = ? AND o.undoes IS NOT NULL
                    """,
                    datasetId,
                    datasetId)
                .map(
                    (row, context) ->
                        Map.entry(
                            row.getObject("id", UUID.class), row.getObject("undoes", UUID.class)))
                .collect(toMap(Map.Entry::getKey, Map.Entry::getValue)));
  }

  public Optional<Statement> findBrief(UUID id) {
    return db.find(Statement.class, WITHOUT_SQL + "WHERE o.id = ?", id);
  }

  /** The whole statement, if the caller may see it. */
  public Optional<Statement> find(Caller caller, UUID id) {
    String sql = WHOLE + "WHERE <visible> AND o.id = :id";
    return select(caller, Statement.class, sql, Map.of("id", id)).stream().findFirst();
  }

  /** The entries before {@code beforeSeq}, newest first, with long SQL shortened. */
  public List<Numbered> list(Caller caller, Filter filter, long beforeSeq, int limit) {
    StringBuilder where = new StringBuilder("o.seq < :before");
    Map<String, Object> values = new HashMap<>(Map.of("before", beforeSeq, "limit", limit));
    BiConsumer<String, @Nullable Object> equal =
        (column, value) -> {
          if (value != null) {
            where.append(" AND o.").append(column).append(" = :").append(column);
            values.put(column, value);
          }
        };
    equal.accept("workspace_id", filter.workspaceId());
    equal.accept("principal", filter.principal());
    equal.accept("outcome", filter.outcome());
    equal.accept("key", filter.key());
    if (filter.key() == null) {
      // A transaction stands for its statements.
      where.append(" AND o.parent_id IS NULL");
    }
    if (filter.snapshotId() != null) {
      where.append(
          " AND o.outcome = 'committed' AND (o.snapshot_id = :snapshot OR o.id = ANY (ARRAY(SELECT operation_id FROM intents WHERE snapshot_id = :snapshot OR (earlier_snapshot_ids != '{}' AND earlier_snapshot_ids @> ARRAY[:snapshot]))))");
      values.put("snapshot", filter.snapshotId());
    }
    String newest = SHORTENED + "WHERE <visible> AND " + where;
    String page = " ORDER BY seq DESC LIMIT :limit";
    if (filter.tableName() != null) {
      where.append(" AND ").append(MATCH_SHOWN);
      values.put("table", Names.key(filter.tableName()));
      values.put("dataset", requireNonNullElse(filter.datasetId(), new UUID(0, 0)));
    }
    // A table's history follows it through renames, and includes earlier tables of its name. Each
    // half reads one page from an index, where an OR would sort all of the table's entries.
    String query =
        filter.tableName() == null
            ? newest + page
            : SHORTENED.replace("<matched>", MATCHED)
                + """
                WHERE o.id IN ((%1$s AND o.target_key = :table%2$s) UNION (%1$s AND o.dataset_id = :dataset%2$s)
                  UNION (%1$s AND o.id = ANY (ARRAY(SELECT operation_id FROM changed_tables WHERE dataset_id = :dataset OR name_key = :table))%2$s))%2$s
                """
                    .formatted("SELECT o.id FROM operations o WHERE <visible> AND " + where, page);
    return select(caller, Numbered.class, query, values);
  }

  long countOpen(Caller caller) {
    String sql =
        "SELECT count(*) FROM operations o WHERE <visible> AND o.outcome = 'open' AND o.parent_id IS NULL";
    return select(caller, Long.class, sql, Map.of()).get(0);
  }

  /** Ordered by time and not by number, so that the plan starts from an index of open entries. */
  List<Statement> oldestOpen(Caller caller, int limit) {
    String where =
        "WHERE <visible> AND o.outcome = 'open' AND o.parent_id IS NULL ORDER BY o.created_at LIMIT :limit";
    return select(
        caller,
        Statement.class,
        SELECT.formatted("NULL", STATE, "NULL") + where,
        Map.of("limit", limit));
  }

  /** The open transactions that are not scripts, newest first. */
  public List<Statement> openTransactions(Caller caller) {
    String where =
        "WHERE <visible> AND o.outcome = 'open' AND o.action = 'transaction' AND NOT o.script ORDER BY o.seq DESC";
    return select(caller, Statement.class, SHORTENED + where, Map.of());
  }

  /** Runs a query in which {@code <visible>} means that the caller may see the entry {@code o}. */
  <T> List<T> select(Caller caller, Class<T> type, String sql, Map<String, Object> values) {
    return db.query(
        h ->
            Database.rows(
                    visibleTo(caller, h.createQuery(sql)).define("matched", "NULL").bindMap(values),
                    type)
                .list());
  }

  private static Query visibleTo(Caller caller, Query query) {
    if (caller instanceof Caller.Member member) {
      return query
          .define("visible", VISIBLE)
          .define("wholly", WHOLLY)
          .define("partShown", "(" + WHOLLY + " OR " + OWNS + ")")
          .bind("callerWorkspace", member.subject().workspace().id())
          .bind("caller", member.subject().principal())
          .bindArray("owned", UUID.class, member.rights().owned());
    }
    boolean admin = caller instanceof Caller.Admin;
    return query.define("visible", admin).define("wholly", admin).define("partShown", admin);
  }
}
