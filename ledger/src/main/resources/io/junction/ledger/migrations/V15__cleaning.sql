-- Clean's passes over a table. Only the newest pass may change the table's candidates.
CREATE TABLE cleanings (
  dataset_id uuid PRIMARY KEY REFERENCES datasets ON DELETE CASCADE,
  pass bigint NOT NULL DEFAULT 1,
  -- Until when the pass counts as running. It renews this.
  busy_until timestamptz NOT NULL,
  finished_at timestamptz,
  -- How long the last finished pass took.
  took interval NOT NULL DEFAULT '0',
  -- Whether a file of the table was ever condemned.
  swept boolean NOT NULL DEFAULT false
);

-- Files that nothing reached when they were listed.
CREATE TABLE clean_candidates (
  dataset_id uuid NOT NULL REFERENCES cleanings ON DELETE CASCADE,
  -- A hash of the path.
  key uuid NOT NULL,
  -- From the table's location. Null once the file is deleted, since a path can hold a partition's values.
  path text,
  bytes bigint NOT NULL,
  modified_at timestamptz NOT NULL,
  found_at timestamptz NOT NULL DEFAULT clock_timestamp(),
  -- No commit may name a condemned file.
  condemned boolean NOT NULL DEFAULT false,
  deleted_at timestamptz,
  PRIMARY KEY (dataset_id, key)
);
CREATE INDEX clean_candidates_found ON clean_candidates (dataset_id, found_at);
CREATE INDEX clean_candidates_deleted ON clean_candidates (deleted_at) WHERE deleted_at IS NOT NULL;

-- Where each upstream table has files, as last read.
CREATE TABLE table_places (
  name text PRIMARY KEY,
  -- When that reading began.
  read_at timestamptz NOT NULL,
  table_uuid text NOT NULL,
  sequence_number bigint NOT NULL,
  -- Its location and write paths.
  homes text[] NOT NULL,
  -- The directories of the files that it names elsewhere.
  borrowed text[] NOT NULL
);
