-- What a query takes here: its row, its text and its pages.
ALTER TABLE queries ADD COLUMN bytes bigint NOT NULL DEFAULT 0;
UPDATE queries q SET bytes = octet_length(sql)
  + (SELECT coalesce(sum(octet_length(rows)), 0) FROM query_pages WHERE query_id = q.id);
CREATE INDEX queries_by_workspace ON queries (workspace_id, heartbeat_at);

CREATE TABLE result_usage (
  workspace_id uuid PRIMARY KEY,
  bytes bigint NOT NULL
);
INSERT INTO result_usage SELECT workspace_id, sum(bytes) FROM queries GROUP BY workspace_id;

CREATE FUNCTION count_result_usage() RETURNS trigger LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
BEGIN
  INSERT INTO result_usage AS u
  VALUES (coalesce(NEW.workspace_id, OLD.workspace_id), coalesce(NEW.bytes, 0) - coalesce(OLD.bytes, 0))
  ON CONFLICT (workspace_id) DO UPDATE SET bytes = u.bytes + excluded.bytes;
  RETURN NULL;
END $$;

-- Deferred, so that the workspace's row is not locked while a large result is deleted.
CREATE CONSTRAINT TRIGGER counted AFTER INSERT OR DELETE OR UPDATE OF bytes ON queries
  DEFERRABLE INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION count_result_usage();

CREATE INDEX operations_by_undone ON operations (undoes) WHERE undoes IS NOT NULL;

-- An undo can itself be undone, and so on. Each step reverses the last, so the newest one decides.
CREATE FUNCTION undone_by(write_id uuid) RETURNS uuid LANGUAGE sql STABLE SET jit = off AS $$
  WITH RECURSIVE undos (id, seq, reverses) AS (
    SELECT id, seq, true FROM operations WHERE undoes = write_id AND outcome = 'committed'
    UNION ALL
    SELECT o.id, o.seq, NOT u.reverses FROM undos u JOIN operations o ON o.undoes = u.id
    WHERE o.outcome = 'committed')
  SELECT CASE WHEN reverses THEN id END FROM undos ORDER BY seq DESC LIMIT 1
$$;
