ALTER TABLE operations
  -- Whether another commit has overtaken this write, so that other engines wait for its next attempts.
  ADD reserves_target boolean NOT NULL DEFAULT false,
  -- Until when the request that brought another engine's intent may send it again.
  ADD sender_until timestamptz,
  -- The upstream's refusal of the intent. It outlasts the intent if it is what ended the write.
  ADD upstream_refusal jsonb;
