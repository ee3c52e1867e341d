package io.junction.sql.engine;

import io.junction.sql.facts.SqlRefusal;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;

/** What to use in place of a command that Junction does not run. */
final class Alternatives {
  static final String UNKNOWN = "The SQL reference lists the statements that Junction runs.";

  static final String PROCEDURES =
      "CALL runs system.rewrite_data_files, rewrite_manifests, expire_snapshots, remove_orphan_files and rollback_to_snapshot, as a statement by itself. To take a write back, use `junction undo`. To read an earlier state, use VERSION AS OF. To list snapshots or files, query schema.table.snapshots or schema.table.files.";

  /**
   * One kind of command.
   *
   * @param words matches the start of its plan's name or of its keywords, as in {@code ADD JARS}
   */
  private record Kind(Pattern words, String advice) {
    Kind(String words, String advice) {
      this(Pattern.compile(words), advice);
    }
  }

  /** The first that matches applies. */
  private static final List<Kind> KINDS =
      List.of(
          new Kind(
              "SET CATALOG|SET NAMESPACE$",
              "Send the request with \"namespace\" (--namespace), or write names as catalog.schema.table. A script and a connection to the SQL port take USE."),
          new Kind("\\w+ VARIABLE", "Send the value as a parameter, for a :name or ? marker."),
          new Kind(
              "(RE)?SET$",
              "Only a script and a connection to the SQL port keep settings. For a value, use a parameter; for a time zone, the request's \"time_zone\"; for a table's setting, ALTER TABLE … SET TBLPROPERTIES."),
          new Kind("CALL|\\w+ PROCEDURE", PROCEDURES),
          new Kind("START TRANSACTION|COMMIT|(UN)?LOCK", Scripts.ADVICE),
          new Kind("ROLLBACK", "To take a write back, use `junction undo`. " + Scripts.ADVICE),
          new Kind("SHOW (LOCKS|TRANSACTIONS)", "GET /v1/transactions lists the open ones."),
          new Kind(
              "GRANT|REVOKE|\\w+ (CURRENT )?ROLE|SHOW (GRANT|PRINCIPALS)",
              "Use `junction grant`, `junction revoke` and `junction grants`."),
          new Kind("(UN)?CACHE|CLEAR CACHE", "To keep a result, use CREATE TABLE … AS SELECT."),
          new Kind("REFRESH", "Leave it out: each statement reads its tables afresh."),
          new Kind(
              "ANALYZE",
              "Leave it out: Iceberg keeps statistics with each write. Query schema.table.files to see them."),
          new Kind(
              "(ADD|LIST) (JAR|FILE|ARCHIVE)|.*(FUNCTION|MACRO)",
              "Use the functions that SHOW FUNCTIONS lists, and a view to give an expression a name."),
          new Kind(
              "CREATE (TEMP )?VIEW",
              "Use a CTE (WITH name AS …), or CREATE VIEW without TEMPORARY. A script and a connection to the SQL port take CREATE TEMPORARY VIEW … AS, without GLOBAL."),
          new Kind(
              "ALTER VIEW|(UN)?SET VIEW", "Use CREATE OR REPLACE VIEW with the whole definition."),
          new Kind(
              "CREATE TABLE LIKE", "Write both names with letters, digits and _, or in backticks."),
          new Kind(
              "CREATE (MATERIALIZED|STREAMING|FLOW)",
              "Use CREATE VIEW, or CREATE OR REPLACE TABLE … AS SELECT each time it is to be refreshed."),
          new Kind("LOAD DATA|IMPORT", "Send the file with `junction load`."),
          new Kind("EXPORT", "Read the rows with `junction table rows --stream`."),
          new Kind(
              ".*(BRANCH|TAG)$",
              "To read an earlier state, use VERSION AS OF with a snapshot's id. To try a write out, send it as a dry run."),
          new Kind("SHOW (TABLE )?PARTITION", "Query schema.table.partitions."),
          new Kind(
              "(DROP|TRUNCATE) PARTITION",
              "Use DELETE with a condition on the partition's columns."),
          new Kind(
              "(ADD|RENAME|RECOVER) PARTITION|REPAIR",
              "Partitions follow the rows, so INSERT or UPDATE those. To partition differently, use ALTER TABLE … ADD PARTITION FIELD."),
          new Kind(
              ".*(INDEX|CLUSTER BY)",
              "To make reads skip files, use ALTER TABLE … WRITE ORDERED BY or ADD PARTITION FIELD."),
          new Kind(
              ".*CONSTRAINT",
              "Iceberg keeps only NOT NULL. To keep a key unique, write with MERGE."),
          new Kind(
              ".*LOCATION",
              "Junction decides where files are kept. To bring in an existing table, use `junction adopt`."),
          new Kind(
              ".*SER DE",
              "To choose the file format, set the table's property write.format.default."),
          new Kind(".*COLLATION", "Iceberg keeps none. Write COLLATE in the query."),
          new Kind(
              "((UN)?SET|COMMENT ON) NAMESPACE",
              "Give its comment and properties in CREATE SCHEMA."),
          new Kind(
              "DESCRIBE RELATION JSON",
              "Use DESCRIBE TABLE EXTENDED, or query information_schema.columns."),
          new Kind(
              "EXECUTE IMMEDIATE", "Send the statement itself, with parameters for its values."));

  private Alternatives() {}

  static SqlRefusal refusal(LogicalPlan command) {
    String words =
        command
            .nodeName()
            .replaceAll("Unresolved|Command|\\$", "")
            .replaceAll("(?<=[a-z])(?=[A-Z])", " ")
            .toUpperCase(Locale.ROOT);
    return Refusals.notAllowed(name(words), advice(words).orElse(UNKNOWN));
  }

  /** For a command of which Spark's parser knows only the keywords. */
  static Optional<SqlRefusal> refusal(String keywords) {
    String words = keywords.toUpperCase(Locale.ROOT);
    return advice(words).map(advice -> Refusals.notAllowed(Refusals.quote(words), advice));
  }

  private static String name(String words) {
    return switch (words) {
      case "SET CATALOG AND NAMESPACE", "SET NAMESPACE", "SET CATALOG" -> "USE or SET CATALOG";
      case "CREATE VIEW", "CREATE TEMP VIEW USING" -> "A temporary view";
      default -> "The command " + words;
    };
  }

  private static Optional<String> advice(String words) {
    return KINDS.stream()
        .filter(kind -> kind.words().matcher(words).lookingAt())
        .map(Kind::advice)
        .findFirst();
  }
}
