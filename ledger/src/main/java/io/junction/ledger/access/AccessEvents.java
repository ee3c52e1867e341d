package io.junction.ledger.access;

import io.junction.contract.Coded;
import io.junction.contract.Tenancy;
import io.junction.ledger.db.Database;
import io.junction.ledger.index.Workspace;
import jakarta.inject.Inject;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.function.Supplier;
import org.jdbi.v3.core.mapper.Nested;
import org.jdbi.v3.core.statement.PreparedBatch;
import org.jspecify.annotations.Nullable;

/** The record of access decisions. */
public final class AccessEvents {
  /** Where a decision was made. */
  public enum Source implements Coded {
    GATE,
    FACE
  }

  /** An event with its place in the record. */
  public record Numbered(long seq, @Nested Tenancy.AccessEvent event) {}

  private final Database db;

  @Inject
  public AccessEvents(Database db) {
    this.db = db;
  }

  /** Runs a check of the gate's, and records its decisions whether it passes or refuses. */
  public <T> T atGate(Rights rights, @Nullable UUID statementId, Supplier<T> check) {
    try {
      return check.get();
    } finally {
      record(rights.subject(), rights.decisions(), Source.GATE, statementId);
    }
  }

  public void record(
      Subject subject, List<Rights.Decision> decisions, Source source, @Nullable UUID statementId) {
    if (decisions.isEmpty()) {
      return;
    }
    db.run(
        h -> {
          PreparedBatch batch =
              h.prepareBatch(
                  """
          INSERT INTO access_events (workspace_id, principal, privilege, object, allowed, source, statement_id)
          VALUES (?, ?, ?, ?, ?, ?, ?::uuid) ON CONFLICT DO NOTHING
          """);
          for (Rights.Decision d : decisions) {
            batch.add(
                subject.workspace().id(),
                subject.principal(),
                d.privilege().name(),
                d.object(),
                d.allowed(),
                source.code(),
                Objects.toString(statementId, null));
          }
          batch.execute();
        });
  }

  /** A workspace's events before {@code beforeSeq}, newest first. */
  public List<Numbered> list(
      Workspace workspace,
      @Nullable String principal,
      @Nullable Boolean allowed,
      long beforeSeq,
      int limit) {
    return db.list(
        Numbered.class,
        """
        SELECT * FROM access_events WHERE workspace_id = ? AND seq < ?
          AND principal = coalesce(?, principal) AND allowed = coalesce(?, allowed)
        ORDER BY seq DESC LIMIT ?
        """,
        workspace.id(),
        beforeSeq,
        principal,
        allowed,
        limit);
  }

  /** Deletes up to {@code limit} events that are older than the lifetime. Returns how many. */
  public int pruneSome(Duration lifetime, int limit) {
    return db.update(
        "DELETE FROM access_events WHERE seq IN (SELECT seq FROM access_events WHERE at < now() - make_interval(secs => ?) LIMIT ?)",
        lifetime.toSeconds(),
        limit);
  }
}
