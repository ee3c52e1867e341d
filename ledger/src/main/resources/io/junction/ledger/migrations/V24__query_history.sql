ALTER TABLE queries
  ADD seq bigserial NOT NULL,
  -- Null until the query has succeeded, and if its rows were not counted.
  ADD total_rows bigint,
  ADD truncated boolean NOT NULL DEFAULT false;
CREATE INDEX queries_in_order ON queries (workspace_id, seq);
