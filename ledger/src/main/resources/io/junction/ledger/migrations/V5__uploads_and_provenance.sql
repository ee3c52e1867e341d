-- The checked rows of a load, under the id of its operation, whose entry opens afterwards.
CREATE TABLE uploads (
  operation_id uuid PRIMARY KEY,
  -- Null until the last chunk is stored.
  manifest text,
  created_at timestamptz NOT NULL DEFAULT now()
);

CREATE TABLE upload_chunks (
  operation_id uuid NOT NULL REFERENCES uploads ON DELETE CASCADE,
  number integer NOT NULL,
  rows bytea NOT NULL,
  PRIMARY KEY (operation_id, number)
);
-- Chunks live for seconds, so compressing them costs more than it saves.
ALTER TABLE upload_chunks ALTER rows SET STORAGE EXTERNAL;

-- Whichever way an entry closes, its upload goes in the same transaction.
CREATE FUNCTION drop_upload() RETURNS trigger LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
BEGIN
  DELETE FROM uploads WHERE operation_id = NEW.id;
  RETURN NULL;
END $$;
CREATE TRIGGER upload_ended AFTER UPDATE OF outcome ON operations FOR EACH ROW
  WHEN (OLD.outcome = 'open' AND NEW.outcome <> 'open') EXECUTE FUNCTION drop_upload();

-- What the latest attempt read. The names serve once a source has left the index.
ALTER TABLE operations
  ADD source_ids uuid[] NOT NULL DEFAULT '{}',
  ADD source_names text[] NOT NULL DEFAULT '{}';

ALTER TABLE datasets
  ADD tags text[] NOT NULL DEFAULT '{}',
  ADD classification text,
  ADD origin_id text,
  ADD counterparty_id text,
  ADD transfer_id text,
  ADD agreement_id text;
