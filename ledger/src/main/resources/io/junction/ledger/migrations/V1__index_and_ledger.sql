-- The index. Each name_key is the name folded by Names.key; names are unique by their key.

CREATE TABLE workspaces (
  id uuid PRIMARY KEY,
  name text NOT NULL,
  name_key text NOT NULL UNIQUE,
  default_catalog text NOT NULL,
  default_schema text NOT NULL,
  upstream_namespace text NOT NULL UNIQUE,
  read_only boolean NOT NULL DEFAULT false,
  created_at timestamptz NOT NULL DEFAULT now()
);

CREATE TABLE catalogs (
  id uuid PRIMARY KEY,
  workspace_id uuid NOT NULL REFERENCES workspaces,
  name text NOT NULL,
  name_key text NOT NULL,
  UNIQUE (workspace_id, name_key)
);

CREATE TABLE schemas (
  id uuid PRIMARY KEY,
  catalog_id uuid NOT NULL REFERENCES catalogs,
  name text NOT NULL,
  name_key text NOT NULL,
  properties text NOT NULL DEFAULT '{}',
  dropped_at timestamptz
);
CREATE UNIQUE INDEX schemas_name ON schemas (catalog_id, name_key) WHERE dropped_at IS NULL;

CREATE TABLE datasets (
  id uuid PRIMARY KEY,
  workspace_id uuid NOT NULL REFERENCES workspaces,
  schema_id uuid NOT NULL REFERENCES schemas,
  name text NOT NULL,
  name_key text NOT NULL,
  kind text NOT NULL CHECK (kind IN ('table', 'view')),
  -- pending: staged. creating: its commit is past the fence and holds the name.
  state text NOT NULL CHECK (state IN ('pending', 'creating', 'live', 'dropped')),
  -- Changes when a view is redefined, so that the face can tell which text the gate read.
  revision uuid NOT NULL,
  upstream_namespace text[],
  upstream_name text,
  location text,
  view_metadata text,
  adopted boolean NOT NULL DEFAULT false,
  read_only boolean NOT NULL DEFAULT false,
  -- The highest sequence number among the snapshots that were expired through the face.
  expired_sequence bigint NOT NULL DEFAULT 0,
  created_by text NOT NULL,
  operation_id uuid,
  created_at timestamptz NOT NULL DEFAULT now(),
  dropped_at timestamptz,
  UNIQUE (upstream_namespace, upstream_name)
);
CREATE UNIQUE INDEX datasets_name ON datasets (schema_id, name_key) WHERE state IN ('creating', 'live');
CREATE INDEX datasets_staged ON datasets (operation_id) WHERE state IN ('pending', 'creating');
CREATE INDEX datasets_workspace ON datasets (workspace_id);

-- The locations of creates that did not land. Interrupted tasks may write there for a while.
CREATE TABLE sweeps (
  location text PRIMARY KEY,
  operation_id uuid NOT NULL,
  created_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX sweeps_operation ON sweeps (operation_id);

-- Access.

CREATE TABLE tokens (
  id uuid PRIMARY KEY,
  hash bytea NOT NULL UNIQUE,
  workspace_id uuid NOT NULL REFERENCES workspaces,
  principal text NOT NULL,
  act_as_users boolean NOT NULL,
  created_at timestamptz NOT NULL DEFAULT now(),
  revoked_at timestamptz
);
CREATE INDEX tokens_workspace ON tokens (workspace_id);

CREATE TABLE grants (
  workspace_id uuid NOT NULL REFERENCES workspaces,
  principal text NOT NULL,
  -- A workspace, catalog, schema or dataset.
  object_id uuid NOT NULL,
  privilege text,
  role text,
  CHECK ((privilege IS NULL) <> (role IS NULL))
);
CREATE UNIQUE INDEX grants_once ON grants (workspace_id, principal, object_id, coalesce(privilege, ''));

CREATE TABLE access_events (
  seq bigserial PRIMARY KEY,
  at timestamptz NOT NULL DEFAULT now(),
  workspace_id uuid NOT NULL,
  principal text NOT NULL,
  privilege text NOT NULL,
  object text NOT NULL,
  allowed boolean NOT NULL,
  source text NOT NULL,
  statement_id uuid
);
CREATE INDEX access_events_workspace ON access_events (workspace_id, seq);
-- A statement is gated more than once; the same decision is recorded once.
CREATE UNIQUE INDEX access_events_once ON access_events (statement_id, source, privilege, md5(object), allowed)
  WHERE statement_id IS NOT NULL;

-- The ledger.

CREATE TABLE operations (
  id uuid PRIMARY KEY,
  seq bigserial NOT NULL,
  workspace_id uuid NOT NULL REFERENCES workspaces,
  principal text NOT NULL,
  writer text NOT NULL,
  engine text,
  attributable boolean NOT NULL DEFAULT true,
  verb text NOT NULL,
  action text NOT NULL,
  target text NOT NULL,
  target_key text NOT NULL,
  dataset_id uuid,
  -- Workflow entries only: what they queue on.
  turn uuid,
  shares_turn boolean NOT NULL DEFAULT false,
  key text,
  holds_key boolean NOT NULL DEFAULT false,
  request_hash bytea,
  sql text,
  -- The request as JSON, without its SQL.
  request text,
  warnings text[] NOT NULL DEFAULT '{}',
  workflow_id text,
  -- A workflow's timeout, or the end of another engine's claim.
  deadline timestamptz NOT NULL,
  -- Set for a claim: an entry that another engine opened before its commit.
  claim_seconds integer,
  -- The table's last sequence number when the claim opened.
  opened_sequence bigint,
  step text NOT NULL DEFAULT 'open',
  waiting jsonb,
  cancel_requested boolean NOT NULL DEFAULT false,
  attempt integer NOT NULL DEFAULT 0,
  attempt_state text NOT NULL DEFAULT 'revoked' CHECK (attempt_state IN ('claimed', 'bound', 'revoked')),
  attempts_run integer NOT NULL DEFAULT 0,
  -- Why the face refused the latest attempt.
  refusal jsonb,
  intent text NOT NULL DEFAULT 'none' CHECK (intent IN ('none', 'unresolved', 'landed')),
  intent_serial integer NOT NULL DEFAULT 0,
  intent_request text,
  intent_snapshot_id bigint,
  intent_rows jsonb,
  outcome text NOT NULL DEFAULT 'open' CHECK (outcome IN ('open', 'committed', 'no_op', 'aborted')),
  snapshot_id bigint,
  affected_rows jsonb,
  proof jsonb,
  error jsonb,
  created_at timestamptz NOT NULL DEFAULT clock_timestamp(),
  closed_at timestamptz,
  CONSTRAINT nothing_landed CHECK (outcome NOT IN ('aborted', 'no_op') OR intent = 'none'),
  CONSTRAINT closed_is_revoked CHECK (outcome = 'open' OR attempt_state = 'revoked')
);
CREATE UNIQUE INDEX operations_key ON operations (workspace_id, principal, key) WHERE holds_key;
CREATE INDEX operations_turn ON operations (turn, seq) WHERE outcome = 'open';
CREATE INDEX operations_open ON operations (workspace_id, dataset_id) WHERE outcome = 'open';
CREATE INDEX operations_snapshot ON operations (intent_snapshot_id) WHERE intent_snapshot_id IS NOT NULL;
CREATE INDEX operations_newest ON operations (seq);
CREATE INDEX operations_by_workspace ON operations (workspace_id, seq);
CREATE INDEX operations_by_principal ON operations (workspace_id, principal, seq);
CREATE INDEX operations_by_name ON operations (workspace_id, target_key, seq);
CREATE INDEX operations_by_dataset ON operations (dataset_id, seq);
CREATE INDEX operations_by_key ON operations (workspace_id, key) WHERE key IS NOT NULL;

CREATE UNIQUE INDEX operations_claimed_snapshot ON operations (dataset_id, snapshot_id) WHERE claim_seconds IS NOT NULL;

-- Snapshots whose commit by a token was refused. Their files may be deleted, so no copy may land.
CREATE TABLE refused_snapshots (
  workspace_id uuid NOT NULL,
  snapshot_id bigint NOT NULL,
  at timestamptz NOT NULL DEFAULT now(),
  PRIMARY KEY (workspace_id, snapshot_id)
);

CREATE TABLE attempts (
  operation_id uuid NOT NULL REFERENCES operations,
  number integer NOT NULL,
  credential_hash bytea NOT NULL UNIQUE,
  spark_session uuid,
  -- The revisions of the datasets that the gate admitted. Null for another engine.
  admitted uuid[],
  -- Whether another engine has shown its credential to the face.
  used boolean NOT NULL DEFAULT false,
  PRIMARY KEY (operation_id, number)
);

CREATE TABLE ratify_breaker (
  only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
  tripped_at timestamptz
);
INSERT INTO ratify_breaker DEFAULT VALUES;

-- Queries and their spooled pages.

CREATE TABLE queries (
  id uuid PRIMARY KEY,
  workspace_id uuid NOT NULL REFERENCES workspaces,
  principal text NOT NULL,
  verb text NOT NULL,
  sql text NOT NULL,
  credential_hash bytea NOT NULL UNIQUE,
  admitted uuid[] NOT NULL,
  state text NOT NULL DEFAULT 'running',
  columns text,
  pages integer NOT NULL DEFAULT 0,
  error jsonb,
  created_at timestamptz NOT NULL DEFAULT now(),
  heartbeat_at timestamptz NOT NULL DEFAULT now(),
  closed_at timestamptz
);
CREATE INDEX queries_heartbeat ON queries (heartbeat_at);

CREATE TABLE query_pages (
  query_id uuid NOT NULL REFERENCES queries ON DELETE CASCADE,
  number integer NOT NULL,
  rows text NOT NULL,
  PRIMARY KEY (query_id, number)
);

-- The auditor.

CREATE TABLE audit_disagreements (
  id bigserial PRIMARY KEY,
  at timestamptz NOT NULL DEFAULT now(),
  workspace_id uuid NOT NULL REFERENCES workspaces,
  statement_id uuid NOT NULL,
  dataset_id uuid NOT NULL,
  table_name text NOT NULL,
  denied boolean NOT NULL,
  explanation text,
  UNIQUE (statement_id, dataset_id)
);

CREATE TABLE audit_heartbeats (
  -- The counts cover one worker from since to at.
  since timestamptz NOT NULL,
  at timestamptz NOT NULL DEFAULT now(),
  verdicts integer NOT NULL,
  unmeasured integer NOT NULL
);

-- Wakes whoever waits for a statement.

CREATE FUNCTION notify_statement() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  PERFORM pg_notify('junction_statement', NEW.id::text);
  RETURN NULL;
END $$;

CREATE TRIGGER opened AFTER INSERT ON operations FOR EACH ROW EXECUTE FUNCTION notify_statement();
CREATE TRIGGER ended AFTER UPDATE ON operations FOR EACH ROW
  WHEN (NEW.outcome <> 'open') EXECUTE FUNCTION notify_statement();
CREATE TRIGGER ended AFTER UPDATE ON queries FOR EACH ROW
  WHEN (NEW.state <> 'running') EXECUTE FUNCTION notify_statement();
