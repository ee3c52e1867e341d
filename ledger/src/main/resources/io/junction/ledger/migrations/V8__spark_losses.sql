-- A write's rows are counted in the statement's own pass.
ALTER TABLE operations DROP COLUMN row_count;

-- The attempts that lost Spark, the catalog or their worker.
ALTER TABLE operations ADD COLUMN faulty_attempts integer[] NOT NULL DEFAULT '{}';

-- The attempts that met an unexpected exception.
ALTER TABLE operations ADD COLUMN unexpected_attempts integer[] NOT NULL DEFAULT '{}';

-- The statements that were running when Spark stopped, or may have been.
CREATE TABLE spark_losses (
  -- A write's operation, or a hash of a query and its principal.
  statement_id uuid NOT NULL,
  -- The same for all statements that one stop cut short.
  stop text NOT NULL,
  workspace_id uuid NOT NULL,
  principal text NOT NULL,
  ran_millis bigint NOT NULL,
  lost_at timestamptz NOT NULL DEFAULT now(),
  had_trial boolean NOT NULL DEFAULT false,
  -- Spark was left with the statement, and no stop is known to have followed.
  unconfirmed boolean NOT NULL,
  -- The statement has since run to its end.
  cleared boolean NOT NULL DEFAULT false,
  PRIMARY KEY (statement_id, stop)
);

-- The one statement that runs while the other suspects wait.
CREATE TABLE spark_trial (
  only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
  statement_id uuid NOT NULL,
  ends_at timestamptz NOT NULL
);
