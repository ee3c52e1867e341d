package io.junction.lab;

import java.io.File;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;

/** Spares a run the short waits of upkeep, once every writer has its answer. */
public final class UpkeepWaits {
  private static final Duration AGE = Duration.ofDays(1);

  /** A table that is never due again, or much later, stays so. Its leftovers then show. */
  private static final String BRING_PASSES_FORWARD =
      """
      UPDATE junction.maintenance_queue SET due_at = now()
      WHERE due_at BETWEEN now() + interval '5 seconds' AND now() + interval '30 seconds' AND dataset_id IN (
        SELECT d.id FROM junction.datasets d JOIN junction.workspaces w ON w.id = d.workspace_id WHERE w.name = ?)
      RETURNING dataset_id
      """;

  private UpkeepWaits() {}

  public static void skip(Inspector inspector) {
    ageFiles(inspector);
    inspector.select(BRING_PASSES_FORWARD, (row, context) -> row.getString(1));
  }

  /**
   * Clean spares a new file, since another engine may be about to commit it. Each is dated back
   * once, since Clean starts over with one whose date has changed. Those in S3 keep their dates.
   */
  private static void ageFiles(Inspector inspector) {
    long old = Instant.now().minus(AGE).toEpochMilli();
    for (Path path : inspector.files()) {
      File file = inspector.directory().resolve(path).toFile();
      if (file.lastModified() > old) {
        // False if Clean has just deleted it.
        boolean unused = file.setLastModified(old);
      }
    }
  }
}
