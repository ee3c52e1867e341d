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
  DROP_VIEW,
  /** Whatever its statements have staged. */
  TRANSACTION,
  /** None: its tasks have operations of their own. */
  MAINTAIN,
  /** None: the entries that it starts do its work. */
  ERASE,
  /** None: it is a query in a script. */
  READ;

  /** Whether it commits to a table that exists. */
  public boolean commitsToTable() {
    return this == WRITE_DATA || this == ALTER_TABLE;
  }
}
