-- Times are Iceberg's: milliseconds since 1970.

-- Snapshots that stay within reach after they have left their table's metadata.
CREATE TABLE trimmed_snapshots (
  dataset_id uuid NOT NULL REFERENCES datasets ON DELETE CASCADE,
  snapshot_id bigint NOT NULL,
  parent_id bigint,
  sequence_number bigint NOT NULL,
  -- When it was last the head of a branch or tag. The highest bigint while it still is.
  head_until bigint NOT NULL,
  -- Whether its own operation went on from it, so that nobody ever saw the table like this.
  halfway boolean NOT NULL,
  -- Whether it changed columns in a way that only the files from before it can take back.
  changes_columns boolean NOT NULL,
  -- As Iceberg writes it.
  json text NOT NULL,
  PRIMARY KEY (dataset_id, snapshot_id)
);
CREATE INDEX trimmed_snapshots_in_order ON trimmed_snapshots (dataset_id, sequence_number, snapshot_id);
CREATE INDEX trimmed_snapshots_by_age ON trimmed_snapshots (dataset_id, head_until);
CREATE INDEX trimmed_column_changes ON trimmed_snapshots (dataset_id, sequence_number) WHERE changes_columns;

-- The part of a table's snapshot log that Iceberg cut off with those snapshots. Each row has both ends, so that a time
-- in a gap finds nothing.
CREATE TABLE trimmed_heads (
  dataset_id uuid NOT NULL REFERENCES datasets ON DELETE CASCADE,
  head_until bigint NOT NULL,
  head_since bigint NOT NULL,
  snapshot_id bigint NOT NULL,
  PRIMARY KEY (dataset_id, head_until)
);

-- What ended before this time is forgotten, and its files may be gone. A late trim must not record it again.
CREATE TABLE trim_horizons (
  dataset_id uuid PRIMARY KEY REFERENCES datasets ON DELETE CASCADE,
  forgotten_before bigint NOT NULL,
  -- When the face last let another engine expire snapshots.
  engine_expiry_at timestamptz
);
