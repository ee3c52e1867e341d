package io.junction.lab;

/**
 * Trim keeps another engine's snapshot for ten minutes, in case that engine is still looking for
 * it. Once every engine has its answer, this spares a run that wait, by moving the entries' ends
 * back until it is closed.
 */
public final class EngineCommitAges implements AutoCloseable {
  private final Inspector inspector;

  public EngineCommitAges(Inspector inspector) {
    this.inspector = inspector;
  }

  /** Safe to repeat, for the entries that have closed since. */
  public void skipTheWait() {
    move("closed_at - interval '10 minutes'", "closed_at >= created_at");
  }

  @Override
  public void close() {
    move("closed_at + interval '10 minutes'", "closed_at < created_at");
  }

  private void move(String to, String which) {
    inspector.select(
        "UPDATE junction.operations SET closed_at = "
            + to
            + " WHERE workspace_id = (SELECT id FROM junction.workspaces WHERE name = ?) AND writer = 'engine' AND "
            + which
            + " RETURNING id",
        (row, context) -> row.getString("id"));
  }
}
