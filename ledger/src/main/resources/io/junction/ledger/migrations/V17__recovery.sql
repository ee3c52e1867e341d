-- Encrypts the seals that commits carry. It is made here, so that every backup has it.
CREATE TABLE seal_secret (
  only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
  secret bytea NOT NULL
);
INSERT INTO seal_secret (secret)
VALUES (sha256(uuid_send(gen_random_uuid()) || uuid_send(gen_random_uuid()) || uuid_send(gen_random_uuid())));

-- Changes whenever the ledger may have gone back in time. A restore of files needs a start of the server, and a
-- restore of a dump makes the database or its tables anew.
CREATE FUNCTION ledger_epoch() RETURNS text LANGUAGE sql STABLE AS $$
  SELECT concat_ws('/', extract(epoch FROM pg_postmaster_start_time()), oid,
    pg_relation_filenode(to_regclass('junction.operations')))
  FROM pg_database WHERE datname = current_database()
$$;

-- The epoch in which the workspace was last compared with the lake.
ALTER TABLE workspaces ADD compared_in text;
ALTER TABLE workspaces ALTER compared_in SET DEFAULT ledger_epoch();

ALTER TABLE datasets
  -- Whether the last comparison could not read the table.
  ADD uncompared boolean NOT NULL DEFAULT false,
  -- When the table was last found to be ahead of the ledger.
  ADD recovered_at timestamptz;

-- The files in the warehouse that keep the seals of removed snapshots.
CREATE TABLE seal_files (
  location text PRIMARY KEY,
  workspace_id uuid NOT NULL,
  created_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX seal_files_by_workspace ON seal_files (workspace_id);
