package io.junction.protocol;

import io.junction.contract.Coded;

/** The one kind of change that the face accepts from an operation. */
public enum Action implements Coded {
  WRITE_DATA,
  CREATE_TABLE,
  ALTER_TABLE,
  RENAME,
  DROP_TABLE,
  UNDROP,
  CREATE_SCHEMA,
  ALTER_SCHEMA,
  DROP_SCHEMA,
  DEFINE_VIEW,
  DROP_VIEW
}
