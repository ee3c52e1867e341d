ALTER TABLE workspaces ADD COLUMN max_affected_rows bigint;

ALTER TABLE operations
  ADD COLUMN dry_run boolean NOT NULL DEFAULT false,
  -- The request's cap, else the workspace's when the entry opened.
  ADD COLUMN row_cap bigint,
  -- What the latest attempt's count query found.
  ADD COLUMN row_count jsonb,
  -- Whether the latest attempt was a dry run that got as far as its commit.
  ADD COLUMN previewed boolean NOT NULL DEFAULT false,
  -- The rows of the commit that was stopped for a dry run or by the cap.
  ADD COLUMN stopped_rows jsonb,
  ADD COLUMN undoes uuid,
  ADD CONSTRAINT dry_run_lands_nothing CHECK (NOT dry_run OR intent = 'none');

CREATE INDEX operations_by_snapshot ON operations (snapshot_id) WHERE snapshot_id IS NOT NULL;
CREATE INDEX operations_undos ON operations (dataset_id) WHERE undoes IS NOT NULL;

-- Set before a dropped table's files are deleted. From then on it cannot be restored.
ALTER TABLE datasets ADD COLUMN purging boolean NOT NULL DEFAULT false;
CREATE INDEX datasets_dropped ON datasets (name_key, dropped_at) WHERE state = 'dropped';

-- Another engine's commit can add several snapshots. The entry is known by the last.
ALTER TABLE operations ADD COLUMN earlier_snapshot_ids bigint[];
CREATE INDEX operations_by_earlier_snapshot ON operations USING gin (earlier_snapshot_ids)
  WHERE earlier_snapshot_ids IS NOT NULL;
