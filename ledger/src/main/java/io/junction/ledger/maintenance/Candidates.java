package io.junction.ledger.maintenance;

import io.junction.ledger.db.Database;
import io.junction.ledger.index.Dataset;
import io.junction.ledger.maintenance.Cleanings.Pass;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The files that Clean may delete. A commit that names a candidate takes it off the list, unless it
 * is condemned: then the commit is refused.
 */
@Singleton
public final class Candidates {
  public static final int PAGE = 1_000;

  /** Far longer than a commit takes from the look for its files in storage to its intent. */
  private static final Duration KEEP_DELETED = Duration.ofDays(1);

  /** A file that nothing reached when it was listed, by its path from the table's location. */
  public record Candidate(
      UUID key, String path, long bytes, Instant modifiedAt, Instant foundAt, boolean condemned) {}

  /** A file that is to become a candidate. */
  public record Found(UUID key, String path, long bytes, Instant modifiedAt) {}

  private final Database db;
  private final Cleanings cleanings;

  @Inject
  public Candidates(Database db) {
    this.db = db;
    this.cleanings = new Cleanings(db);
  }

  /** Whether an erasure is under way, which ends with a pass over the table. */
  public boolean erasing(Dataset table) {
    return db.one(
        Boolean.class,
        """
        SELECT EXISTS (SELECT FROM erasures e JOIN operations o ON o.id = e.operation_id
          WHERE o.dataset_id = ? AND o.outcome = 'open')
        """,
        table.id());
  }

  /** A file that was written again counts as newly found. One that was condemned stays so. */
  public void add(Pass pass, List<Found> files) {
    change(
        pass,
        """
        INSERT INTO clean_candidates AS c (dataset_id, key, path, bytes, modified_at)
        SELECT ?, key, path, bytes, to_timestamp(millis / 1000.0) FROM unnest(?, ?, ?, ?) f (key, path, bytes, millis)
        ON CONFLICT (dataset_id, key) DO UPDATE SET path = excluded.path, bytes = excluded.bytes,
          modified_at = excluded.modified_at, found_at = excluded.found_at, deleted_at = NULL
        WHERE c.path IS DISTINCT FROM excluded.path OR c.modified_at <> excluded.modified_at
        """,
        pass.table().id(),
        files.stream().map(Found::key).toArray(UUID[]::new),
        files.stream().map(Found::path).toArray(String[]::new),
        files.stream().map(Found::bytes).toArray(Long[]::new),
        files.stream().map(file -> file.modifiedAt().toEpochMilli()).toArray(Long[]::new));
  }

  /** Those that are not deleted yet, as they were while the pass was the newest. */
  public void eachPage(Pass pass, Consumer<List<Candidate>> action) {
    for (List<Candidate> page = page(pass, new UUID(0, 0));
        !page.isEmpty();
        page = page(pass, page.get(page.size() - 1).key())) {
      action.accept(page);
    }
  }

  private List<Candidate> page(Pass pass, UUID after) {
    return cleanings.whileNewest(
        pass,
        () ->
            db.list(
                Candidate.class,
                """
                SELECT key, path, bytes, modified_at, found_at, condemned FROM clean_candidates
                WHERE dataset_id = ? AND key > ? AND path IS NOT NULL ORDER BY key LIMIT ?
                """,
                pass.table().id(),
                after,
                PAGE));
  }

  public void remove(Pass pass, List<Candidate> files) {
    changeEach(pass, "DELETE FROM clean_candidates", files);
  }

  public void condemn(Pass pass, List<Candidate> files) {
    if (!files.isEmpty()) {
      change(pass, "UPDATE cleanings SET swept = true WHERE dataset_id = ?", pass.table().id());
      changeEach(pass, "UPDATE clean_candidates SET condemned = true", files);
    }
  }

  public void markDeleted(Pass pass, List<Candidate> files) {
    changeEach(pass, "UPDATE clean_candidates SET path = NULL, deleted_at = now()", files);
  }

  /**
   * Waits for the commits that are being stored as intents, which hold the table's row. Any other
   * commit either has its intent already, or will see the candidates as they are now.
   */
  public void awaitCommits(Dataset table) {
    db.update("SELECT FROM datasets WHERE id = ? FOR NO KEY UPDATE", table.id());
  }

  /** Forgets some files, of any table, that were deleted long ago. False if none is left. */
  public boolean pruneSome() {
    return db.tryUpdate(
        """
        DELETE FROM clean_candidates WHERE (dataset_id, key) IN (SELECT dataset_id, key FROM clean_candidates
          WHERE deleted_at < now() - make_interval(secs => ?) LIMIT ? FOR UPDATE SKIP LOCKED)
        """,
        KEEP_DELETED.toSeconds(),
        PAGE);
  }

  /** Whether Clean may ever have deleted a file of the table. */
  public boolean swept(Dataset table) {
    return db.find(Boolean.class, "SELECT swept FROM cleanings WHERE dataset_id = ?", table.id())
        .orElse(false);
  }

  public boolean anyFoundSince(Dataset table, Instant time) {
    return db.one(
        Boolean.class,
        "SELECT EXISTS (SELECT FROM clean_candidates WHERE dataset_id = ? AND found_at >= ?)",
        table.id(),
        time);
  }

  /** Takes a commit's files off the list. False if one of them is condemned. */
  public boolean pardon(Dataset table, Collection<UUID> keys) {
    UUID[] named = keys.toArray(UUID[]::new);
    db.update(
        "DELETE FROM clean_candidates WHERE dataset_id = ? AND key = ANY (?) AND NOT condemned",
        table.id(),
        named);
    return db.one(
        Boolean.class,
        "SELECT NOT EXISTS (SELECT FROM clean_candidates WHERE dataset_id = ? AND key = ANY (?) AND condemned)",
        table.id(),
        named);
  }

  public <T> T transaction(Supplier<T> work) {
    return db.transaction(h -> work.get());
  }

  private void changeEach(Pass pass, String sql, List<Candidate> files) {
    if (!files.isEmpty()) {
      change(
          pass,
          sql + " WHERE dataset_id = ? AND key = ANY (?)",
          pass.table().id(),
          files.stream().map(Candidate::key).toArray(UUID[]::new));
    }
  }

  private void change(Pass pass, String sql, @Nullable Object... arguments) {
    cleanings.whileNewest(pass, () -> db.update(sql, arguments));
  }
}
