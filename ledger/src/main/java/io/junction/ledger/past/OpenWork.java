package io.junction.ledger.past;

import static java.util.stream.Collectors.toSet;

import io.junction.ledger.db.Database;
import io.junction.ledger.index.Dataset;
import jakarta.inject.Inject;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** What the open operations, transactions and running queries need of a table's past. */
public final class OpenWork {
  /** A snapshot's time is from its writer's clock, and from before it landed. */
  private static final Duration CLOCK_SLACK = Duration.ofMinutes(1);

  /**
   * Intents that are unresolved may yet be lost, so the first after a moment alone would not do. A
   * group counts as one.
   */
  private static final int FIRST_MOVES = 4;

  /**
   * The needs of all of them together.
   *
   * @param since a time before the oldest began, in milliseconds; the highest long if there is none
   * @param heads the heads of main as of their moments
   * @param leasedAt the table's last sequence number when each lease opened
   * @param operations their ids, as snapshots are signed with them
   */
  public record Needs(long since, Set<Long> heads, Set<Long> leasedAt, Set<String> operations) {
    public static final Needs NONE = new Needs(Long.MAX_VALUE, Set.of(), Set.of(), Set.of());

    public boolean keepsSome() {
      return since < Long.MAX_VALUE;
    }
  }

  /** One operation or query. */
  public record User(
      UUID id, Instant createdAt, @Nullable Long moment, @Nullable Long openedSequence) {}

  private final Database db;

  @Inject
  public OpenWork(Database db) {
    this.db = db;
  }

  /** To be asked after the table was loaded: work that begins later sees that head or a newer. */
  public Needs on(Dataset table) {
    List<User> users = usersOf(table);
    if (users.isEmpty()) {
      return Needs.NONE;
    }
    Instant oldest = users.stream().map(User::createdAt).min(Instant::compareTo).orElseThrow();
    long[] moments =
        users.stream().map(User::moment).filter(Objects::nonNull).mapToLong(m -> m).toArray();
    List<Long> heads =
        db.list(
            Long.class,
            """
            SELECT main_from FROM unnest(?) moment, LATERAL (
              SELECT main_from FROM intents i WHERE dataset_id = ? AND stamp > moment AND main_to IS NOT NULL
                AND (group_id IS NULL OR NOT EXISTS (SELECT FROM intents b WHERE b.dataset_id = i.dataset_id
                  AND b.stamp > moment AND b.stamp < i.stamp AND b.group_id = i.group_id))
              ORDER BY stamp LIMIT ?) first
            """,
            moments,
            table.id(),
            FIRST_MOVES);
    return new Needs(
        oldest.minus(CLOCK_SLACK).toEpochMilli(),
        Set.copyOf(heads),
        users.stream().map(User::openedSequence).filter(Objects::nonNull).collect(toSet()),
        users.stream().map(user -> user.id().toString()).collect(toSet()));
  }

  /**
   * The snapshots that other engines have just committed. One that lost the answer looks for its
   * snapshot, and without it deletes the files or writes the rows again.
   */
  public Set<Long> awaitedByEngines(Dataset table) {
    return Set.copyOf(
        db.list(
            Long.class,
            """
            SELECT i.snapshot_id FROM operations o JOIN intents i ON i.operation_id = o.id
            WHERE o.workspace_id = ? AND o.closed_at > now() - interval '10 minutes' AND o.writer = 'engine'
              AND i.dataset_id = ? AND i.snapshot_id IS NOT NULL
            """,
            table.workspaceId(),
            table.id()));
  }

  /**
   * A transaction may yet read any table of its workspace. Upkeep other than a compaction reads no
   * snapshot.
   */
  private List<User> usersOf(Dataset table) {
    return db.query(
        handle ->
            Database.rows(
                    handle
                        .createQuery(
                            """
                            SELECT o.id, o.created_at, coalesce(o.moment, a.moment) AS moment,
                              CASE WHEN o.dataset_id = :table THEN o.opened_sequence END AS opened_sequence
                            FROM operations o LEFT JOIN attempts a ON a.operation_id = o.id AND a.number = o.attempt
                            WHERE o.workspace_id = :workspace AND o.outcome = 'open'
                              AND o.verb NOT IN ('TRIM', 'CLEAN', 'ERASE') AND o.action <> 'maintain'
                              AND (o.dataset_id = :table OR o.action = 'transaction' OR o.moment IS NOT NULL
                                OR :table = ANY (a.admitted)
                                OR EXISTS (SELECT FROM targets WHERE operation_id = o.id AND dataset_id = :table)
                                OR EXISTS (SELECT FROM intents WHERE operation_id = o.id AND dataset_id = :table))
                            UNION ALL
                            SELECT id, created_at, moment, NULL FROM queries
                            WHERE workspace_id = :workspace AND state = 'running' AND heartbeat_at > now() - interval '20 seconds'
                              AND :table = ANY (admitted)
                            """)
                        .bind("table", table.id())
                        .bind("workspace", table.workspaceId()),
                    User.class)
                .list());
  }
}
