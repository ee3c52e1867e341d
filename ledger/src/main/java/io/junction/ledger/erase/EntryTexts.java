package io.junction.ledger.erase;

import io.junction.contract.Json;
import io.junction.contract.Parameters;
import io.junction.contract.StatementRequest;
import io.junction.ledger.db.Database;
import io.junction.ledger.index.Dataset;
import io.junction.ledger.index.Names;
import jakarta.inject.Inject;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Removes users' text from a table's entries. No search can tell which texts hold a row's values,
 * which a statement may compute or spell in any way, so all of them go.
 */
public final class EntryTexts {
  /** How many of a workspace's entries one query looks at. */
  private static final int PAGE = 1_000;

  /**
   * A write that failed before it ran has no recorded sources, nor has a query in a script of an
   * earlier release. Those are found by the table's name in their text. So is any entry with a
   * temporary view that names it, since a statement may have one without reading it.
   */
  private static final String NAMES_TABLE =
      """
      ((((o.action = 'read' AND o.source_ids = '{}') OR (o.outcome = 'aborted' AND (o.script OR o.attempts_run = 0))) AND o.sql ~* :word)
        OR (strpos(o.request, :hasViews) > 0 AND regexp_replace(o.request, :escapedSpace, ' ', 'g') ~* :word))
      """;

  /**
   * A script has the text of all its statements, and each of them has its parameters, so they go
   * together. The statements of an open transaction share nothing.
   */
  private static final String FIND =
      """
      WITH own AS (
        SELECT o.id, o.parent_id, o.transaction_id FROM operations o
        WHERE o.workspace_id = :workspace AND o.seq > :after AND o.seq <= :last AND o.outcome != 'open' AND o.erased_by IS NULL
          AND (%s OR %s OR (o.dataset_id IS NULL AND o.target_key = :name))
          AND NOT EXISTS (SELECT FROM operations p WHERE p.id IN (o.parent_id, o.transaction_id) AND p.outcome = 'open')),
      above AS (SELECT unnest(ARRAY[id, parent_id, transaction_id]) AS id FROM own)
      SELECT id, workflow_id FROM operations WHERE erased_by IS NULL AND outcome != 'open' AND id IN (
        SELECT id FROM above
        UNION SELECT part.id FROM above JOIN operations script USING (id) JOIN operations part ON part.parent_id = script.id
        WHERE script.script)
      """
          .formatted(TableUsers.USES, NAMES_TABLE);

  private static final String REMOVE =
      """
      UPDATE operations SET erased_by = :erasure, request = :request, warnings = '{}',
        waiting = NULL, refusal = NULL, upstream_refusal = NULL,
        sql = CASE WHEN sql IS NULL OR action = 'erase' THEN sql
          ELSE '-- ' || :notice || coalesce(' Its request has the hash ' || encode(request_hash, 'hex') || '.', '') END,
        error = jsonb_set(error, '{message}', to_jsonb(cast(:notice AS text))),
        proof = CASE WHEN proof ->> 'kind' IN ('writer', 'operator')
          THEN jsonb_set(proof, '{detail}', to_jsonb(cast(:notice AS text))) ELSE proof END
      WHERE id = :id
      """;

  /** A closed entry that still has its text. */
  public record Entry(UUID id, @Nullable String workflowId) {}

  private final Database db;

  @Inject
  EntryTexts(Database db) {
    this.db = db;
  }

  /** Hands over the table's entries up to a place in the ledger, some at a time. */
  public void forEachPage(Dataset table, long lastSeq, Consumer<List<Entry>> page) {
    for (long after = 0; after < lastSeq; ) {
      long last = Math.min(lastSeq, endOfPage(table, after).orElse(lastSeq));
      page.accept(find(table, after, last));
      after = last;
    }
  }

  /** Keeps each entry's key and the hash of its request, so that a resend is still a replay. */
  public void remove(UUID erasure, List<Entry> entries) {
    db.inTransaction(
        h -> {
          for (Entry entry : entries) {
            h.createUpdate(REMOVE)
                .bind("id", entry.id())
                .bind("erasure", erasure)
                .bind("notice", "The text was removed by erasure " + erasure + ".")
                .bind("request", requestWithoutValues(entry.id()).orElse(null))
                .execute();
          }
        });
  }

  /** How many entries an erasure has removed the text of. */
  public long removedBy(UUID erasure) {
    return db.one(Long.class, "SELECT count(*) FROM operations WHERE erased_by = ?", erasure);
  }

  /** Those of these operations whose entry still has its text. */
  public Set<UUID> withText(Collection<UUID> ids) {
    return Set.copyOf(
        db.list(
            UUID.class,
            "SELECT id FROM operations WHERE id = ANY (?) AND erased_by IS NULL",
            (Object) ids.toArray(UUID[]::new)));
  }

  private Optional<Long> endOfPage(Dataset table, long after) {
    return db.find(
        Long.class,
        "SELECT seq FROM operations WHERE workspace_id = ? AND seq > ? ORDER BY seq OFFSET ? LIMIT 1",
        table.workspaceId(),
        after,
        PAGE - 1);
  }

  private List<Entry> find(Dataset table, long after, long last) {
    return db.query(
        h ->
            Database.rows(
                    h.createQuery(FIND)
                        .bind("workspace", table.workspaceId())
                        .bind("table", table.id())
                        .bind("name", Names.key(table.fullName()))
                        .bind("word", reference(table))
                        .bind("hasViews", "\"views\":[{")
                        .bind("escapedSpace", "\\\\[nrt]")
                        .bind("after", after)
                        .bind("last", last),
                    Entry.class)
                .list());
  }

  /** Its name where SQL has a table. As any word, a table named "select" would match all texts. */
  private static String reference(Dataset table) {
    return "\\m(from|join|into|update|table|using|overwrite)\\s+(%s\\.)?(%s\\.)?%s($|[^\\w.`])"
        .formatted(literal(table.catalog()), literal(table.schema()), literal(table.name()));
  }

  private static String literal(String name) {
    return "`?" + name.replaceAll("\\p{Punct}", "\\\\$0") + "`?";
  }

  /** Its task stays, for a load's provenance. */
  private Optional<String> requestWithoutValues(UUID id) {
    return db.find(
            String.class, "SELECT request FROM operations WHERE id = ? AND request IS NOT NULL", id)
        .map(json -> Json.read(json, StatementRequest.class).withParameters(Parameters.NONE))
        .map(request -> request.withContext(request.contextOrNone().withViews(List.of())))
        .map(Json::write);
  }
}
