-- The overview reads the entries that closed in a window. An entry joins these once, as it closes.
CREATE INDEX operations_closed ON operations (closed_at) WHERE closed_at IS NOT NULL;
CREATE INDEX operations_closed_by_workspace ON operations (workspace_id, closed_at) WHERE closed_at IS NOT NULL;

-- The latest report of each kind of upkeep, as JSON.
CREATE TABLE upkeep_reports (
  kind text PRIMARY KEY,
  at timestamptz NOT NULL DEFAULT clock_timestamp(),
  report text NOT NULL
);
