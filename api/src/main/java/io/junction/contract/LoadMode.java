package io.junction.contract;

/** What a load does to the rows that its table has. */
public enum LoadMode implements Coded {
  APPEND,
  REPLACE,
  /** Updates the rows whose key is in the file, and inserts the file's other rows. */
  UPSERT,
  /** Makes a new table, whose columns are inferred from the whole file. */
  CREATE
}
