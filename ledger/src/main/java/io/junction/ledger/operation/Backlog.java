package io.junction.ledger.operation;

import io.junction.ledger.db.Database;
import java.util.List;

/**
 * The open entries of all workspaces, by what they wait for. A transaction that takes statements is
 * not among them, nor is a staged statement.
 */
public record Backlog(List<Group> groups) {
  /** The reason of entries that are making progress. */
  public static final String NOT_WAITING = "nothing";

  /** The entries that wait for one reason, and how long ago the oldest of them opened. */
  public record Group(String reason, long entries, long oldestSeconds) {}

  public static Backlog read(Database db) {
    return new Backlog(
        db.list(
            Group.class,
            """
        SELECT coalesce(waiting ->> 'reason', ?) AS reason, count(*) AS entries,
          extract(epoch FROM now() - min(created_at))::bigint AS oldest_seconds
        FROM operations WHERE outcome = 'open' AND NOT staged AND commit_requested GROUP BY 1
        """,
            NOT_WAITING));
  }

  public Group waitingFor(String reason) {
    return groups.stream()
        .filter(group -> group.reason().equals(reason))
        .findFirst()
        .orElse(new Group(reason, 0, 0));
  }

  public long oldestSeconds() {
    return groups.stream().mapToLong(Group::oldestSeconds).max().orElse(0);
  }
}
