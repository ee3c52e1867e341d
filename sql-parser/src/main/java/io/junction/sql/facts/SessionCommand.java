package io.junction.sql.facts;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** A statement that concerns the state of a connection or a script, and no table. */
public sealed interface SessionCommand {
  /** {@code USE name}, where the name is a catalog, a schema or both. */
  record Use(Name name) implements SessionCommand {}

  /** {@code USE SCHEMA name}, which stays in the current catalog. */
  record UseSchema(Name name) implements SessionCommand {}

  /** {@code SET CATALOG name}. */
  record UseCatalog(String name) implements SessionCommand {}

  /** {@code SET key = value}, as written. {@code SET TIME ZONE} gives Spark's key for it. */
  record SetSetting(String key, String value) implements SessionCommand {}

  /** {@code SET key}, or with a null key {@code SET} and {@code SET -v}. */
  record ShowSettings(@Nullable String key) implements SessionCommand {}

  /** {@code RESET key} and {@code SET TIME ZONE LOCAL}, or with a null key {@code RESET}. */
  record Reset(@Nullable String key) implements SessionCommand {}

  /**
   * {@code CREATE [OR REPLACE] TEMPORARY VIEW}.
   *
   * @param columns the names that it gives to the query's columns, or none
   */
  record CreateTemporaryView(String name, List<String> columns, String query, boolean replace)
      implements SessionCommand {}

  /**
   * {@code DROP VIEW} of a name of one part, or {@code DROP TABLE}, which Spark lets drop a
   * temporary view too. Unless one has the name, it is a write.
   */
  record DropView(String name) implements SessionCommand {}

  record Begin() implements SessionCommand {}

  record Commit() implements SessionCommand {}

  record Rollback() implements SessionCommand {}
}
