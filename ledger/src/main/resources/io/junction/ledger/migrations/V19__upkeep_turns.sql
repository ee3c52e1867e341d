-- Set for upkeep, which holds a turn only while it renews this. So a worker that dies holds up no write for long.
ALTER TABLE targets ADD held_until timestamptz;

-- Other engines that have loaded a table which they may write to.
CREATE TABLE engine_reads (
  dataset_id uuid NOT NULL REFERENCES datasets ON DELETE CASCADE,
  principal text NOT NULL,
  first_at timestamptz NOT NULL DEFAULT now(),
  last_at timestamptz NOT NULL DEFAULT now(),
  -- Whether last_at is the time of an append, and not of a load.
  appended boolean NOT NULL DEFAULT false,
  -- When it last made a commit that was no append.
  rewrote_at timestamptz,
  PRIMARY KEY (dataset_id, principal)
);
