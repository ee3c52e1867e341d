-- A null retention keeps everything. The default comes second, so that only new workspaces get it.
ALTER TABLE workspaces
  ADD retention_seconds bigint CHECK (retention_seconds >= 0),
  ADD maintenance boolean NOT NULL DEFAULT true;
ALTER TABLE workspaces ALTER retention_seconds SET DEFAULT 604800;

-- Null stands for the workspace's value.
ALTER TABLE datasets
  ADD retention_seconds bigint CHECK (retention_seconds >= 0),
  ADD maintenance boolean;

-- An adopted table takes nothing from its workspace but "off". Other programs may rely on its snapshots and files,
-- and whoever set the workspace's values may not have known of it.
CREATE VIEW policies AS
SELECT d.id AS dataset_id, d.workspace_id,
  coalesce(d.retention_seconds, CASE WHEN NOT d.adopted THEN w.retention_seconds END) AS retention_seconds,
  coalesce(d.maintenance, w.maintenance AND NOT d.adopted) AS maintenance,
  -- Whether the schedule has any task for it.
  d.kind = 'table' AND d.state = 'live' AND NOT d.read_only AND NOT w.read_only
    AND coalesce(d.maintenance, w.maintenance AND (NOT d.adopted OR d.retention_seconds IS NOT NULL)) AS scheduled
FROM datasets d JOIN workspaces w ON w.id = d.workspace_id;

-- The reports of a maintain.
ALTER TABLE operations ADD maintenance jsonb;

-- The tables that were written since the schedule last looked. Writers only insert here, so they wait for no lock.
CREATE TABLE maintenance_marks (dataset_id uuid NOT NULL);

CREATE TABLE maintenance_queue (
  dataset_id uuid PRIMARY KEY REFERENCES datasets ON DELETE CASCADE,
  -- Null if there is nothing to do until the next write.
  due_at timestamptz,
  -- The marks since the last pass began.
  writes bigint NOT NULL DEFAULT 0,
  -- Set while a pass runs. A pass whose lease has run out is made again.
  pass_id uuid,
  leased_until timestamptz,
  failures integer NOT NULL DEFAULT 0,
  retry_at timestamptz,
  last_error text,
  maintained_at timestamptz,
  -- As the last pass left the table.
  small_files bigint,
  delete_files bigint,
  snapshots bigint
);
CREATE INDEX maintenance_due ON maintenance_queue (due_at) WHERE due_at IS NOT NULL;
CREATE INDEX maintenance_leased ON maintenance_queue (leased_until) WHERE leased_until IS NOT NULL;

-- A write that failed counts too, since it may have left files.
CREATE FUNCTION mark_written() RETURNS trigger LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
BEGIN
  INSERT INTO maintenance_marks
  SELECT dataset_id FROM (
    SELECT NEW.dataset_id
    UNION SELECT dataset_id FROM intents WHERE operation_id = NEW.id
    UNION SELECT dataset_id FROM targets WHERE operation_id = NEW.id) written
  WHERE dataset_id IS NOT NULL;
  RETURN NULL;
END $$;
CREATE TRIGGER written AFTER UPDATE OF outcome ON operations FOR EACH ROW
  WHEN (OLD.outcome = 'open' AND NEW.outcome <> 'open' AND NOT NEW.dry_run AND NEW.verb NOT IN ('COMPACT', 'TRIM', 'CLEAN'))
  EXECUTE FUNCTION mark_written();

CREATE FUNCTION mark_settings() RETURNS trigger LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
BEGIN
  IF TG_TABLE_NAME = 'datasets' THEN
    INSERT INTO maintenance_marks VALUES (NEW.id);
  ELSE
    INSERT INTO maintenance_marks SELECT id FROM datasets WHERE workspace_id = NEW.id AND kind = 'table' AND state = 'live';
  END IF;
  RETURN NULL;
END $$;
CREATE TRIGGER settings_changed AFTER UPDATE OF retention_seconds, maintenance, read_only, state ON datasets FOR EACH ROW
  WHEN ((OLD.retention_seconds, OLD.maintenance, OLD.read_only, OLD.state)
    IS DISTINCT FROM (NEW.retention_seconds, NEW.maintenance, NEW.read_only, NEW.state))
  EXECUTE FUNCTION mark_settings();
CREATE TRIGGER settings_changed AFTER UPDATE OF retention_seconds, maintenance, read_only ON workspaces FOR EACH ROW
  WHEN ((OLD.retention_seconds, OLD.maintenance, OLD.read_only) IS DISTINCT FROM (NEW.retention_seconds, NEW.maintenance, NEW.read_only))
  EXECUTE FUNCTION mark_settings();
