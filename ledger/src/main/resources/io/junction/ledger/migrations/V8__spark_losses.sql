-- A write's rows are counted in the statement's own pass.
ALTER TABLE operations DROP COLUMN row_count;
