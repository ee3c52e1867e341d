ALTER TABLE operations
  -- For a statement of a transaction: that transaction, and the script or transaction right above it.
  ADD transaction_id uuid,
  ADD parent_id uuid,
  -- How often a script has started over. For one of its statements, the run that it belongs to.
  ADD run integer NOT NULL DEFAULT 0,
  -- Whether a statement's changes are part of its transaction.
  ADD staged boolean NOT NULL DEFAULT false,
  -- The privileges that a statement needed, as JSON. They are checked again at the commit.
  ADD needs text,
  ADD script boolean NOT NULL DEFAULT false,
  ADD name text,
  ADD name_key text,
  -- The stamp as of which a transaction reads.
  ADD moment bigint,
  -- False only while an open transaction takes statements.
  ADD commit_requested boolean NOT NULL DEFAULT true,
  -- Whether its intent comes with edits of the index.
  ADD holds_index boolean NOT NULL DEFAULT false;

CREATE INDEX operations_by_parent ON operations (parent_id, run, seq) WHERE parent_id IS NOT NULL;
CREATE INDEX operations_open_statements ON operations (transaction_id) WHERE transaction_id IS NOT NULL AND outcome = 'open';
CREATE INDEX operations_by_transaction_name ON operations (workspace_id, name_key, seq) WHERE name_key IS NOT NULL;
CREATE UNIQUE INDEX operations_open_name ON operations (workspace_id, name_key) WHERE name_key IS NOT NULL AND outcome = 'open';
CREATE INDEX operations_compensating ON operations (id) WHERE step = 'compensate';

CREATE TRIGGER staged AFTER UPDATE OF staged ON operations FOR EACH ROW
  WHEN (NEW.staged AND NOT OLD.staged) EXECUTE FUNCTION notify_statement();
CREATE TRIGGER upload_staged AFTER UPDATE OF staged ON operations FOR EACH ROW
  WHEN (NEW.staged AND NOT OLD.staged) EXECUTE FUNCTION drop_upload();

-- What the attempts of a transaction's statements have changed: a commit to a table, or an edit of the index.
CREATE TABLE staged_changes (
  seq bigserial PRIMARY KEY,
  transaction_id uuid NOT NULL,
  -- The transaction itself, for appends that it has rebuilt on a new head.
  statement_id uuid NOT NULL,
  attempt integer NOT NULL,
  -- Null for an edit of a schema or a view.
  dataset_id uuid,
  table_name text,
  rows jsonb,
  -- The signed commit, and the table's metadata after it, until the transaction's files are tidied.
  request text,
  metadata_location text,
  appends boolean NOT NULL DEFAULT false,
  edit text
);
CREATE INDEX staged_changes_by_table ON staged_changes (transaction_id, dataset_id, seq);
CREATE INDEX staged_changes_by_statement ON staged_changes (statement_id);
CREATE INDEX staged_edits ON staged_changes (transaction_id, seq) WHERE edit IS NOT NULL;
CREATE INDEX staged_changes_untidy ON staged_changes (transaction_id) WHERE request IS NOT NULL;

-- A change counts once its statement has succeeded, and only if it is from the attempt that did. The changes of a
-- script that was a dry run succeeded, and do not count.
-- An undo stages its edits of the index itself, and those of its last attempt count.
CREATE VIEW changes AS
SELECT c.*, s.parent_id, s.staged AND s.attempt = c.attempt AS succeeded,
  ((s.staged AND s.outcome <> 'no_op') OR s.undoes IS NOT NULL) AND s.attempt = c.attempt AS counts
FROM staged_changes c JOIN operations s ON s.id = c.statement_id;

-- A schema that a transaction creates is stored as dropped until that lands.
ALTER TABLE schemas ADD staged_by uuid;
CREATE INDEX schemas_staged ON schemas (staged_by) WHERE staged_by IS NOT NULL;

-- What an operation on several tables does to each.
CREATE FUNCTION tables_of(op uuid) RETURNS TABLE (dataset_id uuid, name text, snapshot_id bigint, rows jsonb, place bigint)
LANGUAGE sql STABLE SET search_path FROM CURRENT AS $$
  SELECT dataset_id, coalesce(c.name, (SELECT concat_ws('.', k.name, s.name, d.name) FROM datasets d
      JOIN schemas s ON s.id = d.schema_id JOIN catalogs k ON k.id = s.catalog_id WHERE d.id = dataset_id), 'purged'),
    i.snapshot_id, coalesce(i.rows, c.rows), coalesce(c.place, i.position)
  FROM (
    SELECT dataset_id, (array_agg(table_name ORDER BY seq DESC))[1] AS name, min(seq) AS place,
      CASE WHEN bool_and(rows IS NOT NULL) THEN jsonb_build_object('inserted', sum((rows ->> 'inserted')::bigint),
        'updated', sum((rows ->> 'updated')::bigint), 'deleted', sum((rows ->> 'deleted')::bigint)) END AS rows
    FROM changes WHERE transaction_id = (SELECT coalesce(transaction_id, id) FROM operations WHERE id = op)
      AND op IN (transaction_id, parent_id, statement_id) AND (counts OR (succeeded AND parent_id = op)) AND dataset_id IS NOT NULL
    GROUP BY dataset_id) c
  FULL JOIN (SELECT * FROM intents WHERE operation_id = op AND request IS NULL) i USING (dataset_id)
$$;

-- Puts an operation on several tables into the history of each.
CREATE TABLE changed_tables (
  operation_id uuid NOT NULL REFERENCES operations ON DELETE CASCADE,
  dataset_id uuid NOT NULL,
  name_key text NOT NULL,
  PRIMARY KEY (operation_id, dataset_id)
);
CREATE INDEX changed_tables_by_dataset ON changed_tables (dataset_id);
CREATE INDEX changed_tables_by_name ON changed_tables (name_key);

-- Stamps order a workspace's intents and changes of names among its readers' moments. A moment waits for the
-- transactions that have taken a stamp, so whatever has a lower stamp than it is already stored.
CREATE SEQUENCE stamps;
CREATE FUNCTION next_stamp(workspace uuid) RETURNS bigint LANGUAGE sql SET search_path FROM CURRENT AS $$
  SELECT pg_advisory_xact_lock_shared(1, hashtext(workspace::text));
  SELECT nextval('stamps');
$$;
CREATE FUNCTION next_moment(workspace uuid) RETURNS bigint LANGUAGE sql SET search_path FROM CURRENT AS $$
  SELECT pg_advisory_xact_lock(1, hashtext(workspace::text));
  SELECT nextval('stamps');
$$;

ALTER TABLE intents
  ADD stamp bigint,
  -- Set if it moves main. -1 stands for a table with no snapshot.
  ADD main_from bigint,
  ADD main_to bigint,
  -- Set if it also changes the current schema.
  ADD schema_from integer;
CREATE INDEX intents_by_stamp ON intents (dataset_id, stamp) WHERE stamp IS NOT NULL;

ALTER TABLE attempts ADD moment bigint;
ALTER TABLE queries ADD transaction_id uuid, ADD moment bigint;

ALTER TABLE datasets
  -- When it last got a name, or a view its text.
  ADD stamp bigint NOT NULL DEFAULT 0,
  -- A transaction that drops it. It takes no other commit while that one's intent is unresolved.
  ADD dropping_by uuid;

-- A transaction's edits of the index are applied once its commit is found landed, and must not fail then.
-- So while its intent is unresolved, no other name of its workspace changes.
CREATE FUNCTION require_index_free(workspace uuid) RETURNS void LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
BEGIN
  IF pg_try_advisory_xact_lock_shared(2, hashtext(workspace::text)) THEN
    PERFORM FROM operations WHERE workspace_id = workspace AND outcome = 'open' AND intent = 'unresolved' AND holds_index;
    IF NOT FOUND THEN
      RETURN;
    END IF;
  END IF;
  RAISE lock_not_available;
END $$;

CREATE FUNCTION guard_dataset() RETURNS trigger LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
BEGIN
  -- A table that is being created has its name already.
  IF OLD.state IS DISTINCT FROM 'creating' THEN
    PERFORM require_index_free(coalesce(NEW.workspace_id, OLD.workspace_id));
  END IF;
  IF NEW.state = 'live' THEN
    NEW.stamp := next_stamp(NEW.workspace_id);
  END IF;
  RETURN coalesce(NEW, OLD);
END $$;
CREATE TRIGGER added BEFORE INSERT ON datasets FOR EACH ROW WHEN (NEW.state = 'live') EXECUTE FUNCTION guard_dataset();
CREATE TRIGGER changed BEFORE UPDATE OF schema_id, name, state, revision, purging ON datasets FOR EACH ROW EXECUTE FUNCTION guard_dataset();
CREATE TRIGGER removed BEFORE DELETE ON datasets FOR EACH ROW WHEN (OLD.state = 'live') EXECUTE FUNCTION guard_dataset();

CREATE FUNCTION guard_names() RETURNS trigger LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
BEGIN
  IF TG_TABLE_NAME = 'schemas' THEN
    PERFORM require_index_free(workspace_id) FROM catalogs WHERE id = NEW.catalog_id;
  ELSIF TG_TABLE_NAME = 'catalogs' THEN
    PERFORM require_index_free(NEW.workspace_id);
  ELSE
    PERFORM require_index_free(NEW.id);
  END IF;
  RETURN NEW;
END $$;
CREATE TRIGGER added BEFORE INSERT ON schemas FOR EACH ROW WHEN (NEW.dropped_at IS NULL) EXECUTE FUNCTION guard_names();
CREATE TRIGGER changed BEFORE UPDATE OF dropped_at ON schemas FOR EACH ROW EXECUTE FUNCTION guard_names();
CREATE TRIGGER added BEFORE INSERT ON catalogs FOR EACH ROW EXECUTE FUNCTION guard_names();
CREATE TRIGGER changed BEFORE UPDATE OF default_catalog, default_schema ON workspaces FOR EACH ROW EXECUTE FUNCTION guard_names();
