-- The heads of main in which an attempt was shown its target. -1 stands for a table with no snapshot.
ALTER TABLE attempts ADD heads_read bigint[] NOT NULL DEFAULT '{}';

ALTER TABLE operations
  -- Whether another commit has overtaken this write, so that other engines wait for its next attempts.
  ADD reserves_target boolean NOT NULL DEFAULT false,
  -- Until when the request that brought another engine's intent may send it again.
  ADD intent_sender_until timestamptz,
  -- The upstream's refusal of the intent. It outlasts the intent if it is what ended the write.
  ADD intent_refusal jsonb;
