package io.junction.sql.facts;

/** The kinds of statement that Junction runs. */
public enum Verb {
  SELECT,
  SHOW,
  SHOW_CATALOGS,
  DESCRIBE,
  INSERT,
  INSERT_OVERWRITE,
  UPDATE,
  DELETE,
  MERGE,
  TRUNCATE,
  CREATE_TABLE,
  CREATE_TABLE_AS_SELECT,
  REPLACE_TABLE,
  REPLACE_TABLE_AS_SELECT,
  ALTER_TABLE,
  RENAME_TABLE,
  DROP_TABLE,
  CREATE_SCHEMA,
  DROP_SCHEMA,
  DROP_SCHEMA_CASCADE,
  CREATE_VIEW,
  REPLACE_VIEW,
  DROP_VIEW,
  CALL;

  /** What a CREATE OR REPLACE TABLE is when its name is free. Any other verb stays as it is. */
  public Verb onFreeName() {
    return switch (this) {
      case REPLACE_TABLE -> CREATE_TABLE;
      case REPLACE_TABLE_AS_SELECT -> CREATE_TABLE_AS_SELECT;
      default -> this;
    };
  }

  /** The verb as a statement shows it, such as {@code INSERT OVERWRITE}. */
  public String label() {
    return name().replace('_', ' ');
  }
}
