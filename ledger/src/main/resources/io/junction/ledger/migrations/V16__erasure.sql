ALTER TABLE operations
  -- What an erasure has done so far.
  ADD receipt jsonb,
  -- The erasure that removed this entry's text.
  ADD erased_by uuid;

CREATE INDEX operations_erased ON operations (erased_by) WHERE erased_by IS NOT NULL;

-- Finds what was written from a table.
CREATE INDEX operations_by_source ON operations USING gin (source_ids) WHERE source_ids <> '{}';

-- What an erasure needs, beside its receipt, to go on after a crash.
CREATE TABLE erasures (
  operation_id uuid PRIMARY KEY REFERENCES operations ON DELETE CASCADE,
  round integer NOT NULL,
  -- How often it has waited in this round for all that was open, and the latest moment of which it does.
  barriers integer NOT NULL,
  barrier_seq bigint NOT NULL,
  barrier_at timestamptz NOT NULL,
  waits_for uuid
);

-- An upload whose entry never opened has no other tie to its table.
ALTER TABLE uploads ADD dataset_id uuid;
