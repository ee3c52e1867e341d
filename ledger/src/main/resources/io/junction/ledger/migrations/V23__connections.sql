-- The settings that a write ran under, if any differed from the defaults.
ALTER TABLE operations ADD COLUMN settings json;

-- One row for each open connection of the SQL port.
CREATE TABLE connections (
  id uuid PRIMARY KEY,
  workspace_id uuid NOT NULL REFERENCES workspaces,
  principal text NOT NULL,
  namespace text,
  settings json NOT NULL,
  -- NULL from an erasure until the connection's worker has forgotten the texts too.
  views text,
  -- It is set before the transaction's entry opens.
  transaction_id uuid,
  opened_at timestamptz NOT NULL DEFAULT now(),
  heartbeat_at timestamptz NOT NULL DEFAULT now()
);
