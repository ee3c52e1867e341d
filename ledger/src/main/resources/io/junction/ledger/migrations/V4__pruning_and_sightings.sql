-- Pruning finds what is old without reading what is not.
CREATE INDEX operations_held_keys ON operations (closed_at) WHERE holds_key AND closed_at IS NOT NULL;
CREATE INDEX access_events_at ON access_events (at);

-- The statements for which a face has seen Spark load a table, until their worker counts them.
-- Losing a row only makes its statement unmeasured.
CREATE UNLOGGED TABLE audit_sightings (
  statement_id uuid PRIMARY KEY,
  at timestamptz NOT NULL DEFAULT now()
);
