-- What a workflow's operation changes and queues on: a dataset, or a name that has none yet.
CREATE TABLE targets (
  operation_id uuid NOT NULL REFERENCES operations ON DELETE CASCADE,
  turn uuid NOT NULL,
  dataset_id uuid,
  shares_turn boolean NOT NULL,
  -- The operation's, which is its place in the queue.
  seq bigint NOT NULL,
  -- False once the operation is closed.
  queued boolean NOT NULL DEFAULT true,
  PRIMARY KEY (operation_id, turn)
);
CREATE INDEX targets_queue ON targets (turn, seq) WHERE queued;

-- The heads of main in which an attempt was shown a target. -1 stands for a table with no snapshot.
CREATE TABLE reads (
  operation_id uuid NOT NULL,
  attempt integer NOT NULL,
  dataset_id uuid NOT NULL,
  head bigint NOT NULL,
  PRIMARY KEY (operation_id, attempt, dataset_id, head)
);

-- Each table's commit in the change set that is past the fence: unresolved, or landed.
CREATE TABLE intents (
  operation_id uuid NOT NULL,
  position integer NOT NULL,
  dataset_id uuid NOT NULL,
  snapshot_id bigint,
  earlier_snapshot_ids bigint[] NOT NULL,
  rows jsonb,
  -- The exact signed request, until it has landed.
  request text
);

INSERT INTO intents
SELECT id, 0, dataset_id, intent_snapshot_id, coalesce(earlier_snapshot_ids, '{}'), intent_rows, intent_request
FROM operations
WHERE intent = 'unresolved' OR (intent = 'landed' AND action IN ('write_data', 'create_table', 'alter_table'));

-- After the copy, which is then much quicker.
ALTER TABLE intents
  ADD PRIMARY KEY (operation_id, position),
  ADD FOREIGN KEY (operation_id) REFERENCES operations ON DELETE CASCADE;
CREATE INDEX intents_snapshot ON intents (snapshot_id) WHERE snapshot_id IS NOT NULL;
CREATE INDEX intents_earlier_snapshots ON intents USING gin (earlier_snapshot_ids) WHERE earlier_snapshot_ids <> '{}';

-- An entry now closes in the transaction that finds its change landed.
UPDATE operations o
SET outcome = 'committed', snapshot_id = intent_snapshot_id, affected_rows = intent_rows, attempt_state = 'revoked',
  waiting = NULL, closed_at = clock_timestamp(),
  step = CASE WHEN EXISTS (SELECT FROM sweeps WHERE operation_id = o.id) THEN 'compensate' ELSE 'close' END,
  proof = CASE
    WHEN intent_snapshot_id IS NOT NULL THEN jsonb_build_object('kind', 'catalog',
      'detail', 'The catalog showed snapshot ' || intent_snapshot_id || ', signed with this operation''s id.')
    WHEN action = 'create_table' THEN jsonb_build_object('kind', 'catalog',
      'detail', 'The catalog showed the table that this operation created.')
    ELSE jsonb_build_object('kind', 'index',
      'detail', 'The index changed in the transaction that marked this operation landed.') END
WHERE outcome = 'open' AND intent = 'landed';

INSERT INTO targets (operation_id, turn, dataset_id, shares_turn, seq)
SELECT id, turn, dataset_id, shares_turn, seq FROM operations WHERE outcome = 'open' AND turn IS NOT NULL;

ALTER TABLE operations
  DROP turn,
  DROP intent_request,
  DROP intent_snapshot_id,
  DROP intent_rows,
  DROP earlier_snapshot_ids,
  ADD CONSTRAINT landed_is_committed CHECK (intent <> 'landed' OR outcome = 'committed');
ALTER TABLE operations RENAME intent_sender_until TO sender_until;
ALTER TABLE operations RENAME intent_refusal TO upstream_refusal;
ALTER TABLE attempts DROP heads_read;
