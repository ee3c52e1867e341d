package io.junction.sql.engine;

import io.junction.sql.facts.Functions;
import io.junction.sql.facts.Name;
import io.junction.sql.facts.SqlRefusal;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import scala.collection.immutable.Seq;

/** Refuses the names of tables, schemas and functions that would bypass the catalog. */
final class NameChecks {
  private static final String SESSION_CATALOG = "spark_catalog";

  /** Spark looks this schema up among its own temporary views, never in a catalog. */
  private static final String GLOBAL_TEMP = "global_temp";

  private static final Set<String> FILE_FORMATS =
      Set.of(
          "avro",
          "binaryfile",
          "csv",
          "delta",
          "iceberg",
          "image",
          "jdbc",
          "json",
          "libsvm",
          "orc",
          "parquet",
          "text",
          "xml");

  /** They make rows from their arguments alone. */
  private static final Set<String> TABLE_FUNCTIONS =
      Set.of(
          "range",
          "explode",
          "explode_outer",
          "posexplode",
          "posexplode_outer",
          "inline",
          "inline_outer",
          "stack",
          "json_tuple",
          "variant_explode",
          "variant_explode_outer",
          "collations",
          "sql_keywords");

  private NameChecks() {}

  static Name table(Seq<String> written) {
    Name name = new Name(FromScala.list(written));
    List<String> parts = name.parts();
    if (isFile(parts)
        || (parts.size() > 1 && parts.get(0).equalsIgnoreCase(SESSION_CATALOG))
        || (parts.size() == 2 && parts.get(0).equalsIgnoreCase(GLOBAL_TEMP))) {
      throw Refusals.notATable(Refusals.quote(name));
    }
    return name;
  }

  static Name namespace(List<String> parts) {
    if (parts.get(0).equalsIgnoreCase(SESSION_CATALOG)) {
      throw new SqlRefusal(
          SqlRefusal.Reason.NO_TABLES,
          SESSION_CATALOG + " is not a governed catalog. Name one of this workspace's catalogs.");
    }
    return new Name(parts);
  }

  static void checkCall(List<String> function) {
    String last = function.get(function.size() - 1);
    if (Functions.accessesOutside(function)) {
      throw Refusals.notAllowed(
          "The function " + lower(last),
          "It can reach code or files outside the query. SHOW FUNCTIONS lists those that run.");
    }
  }

  /** The catalog that a function is taken from, if its name says so. */
  static Optional<Name> catalogOf(List<String> function) {
    int parts = function.size();
    if (!Functions.isBuiltInOrIceberg(function)) {
      throw Refusals.notAllowed(
          "The function " + Refusals.quote(new Name(function)),
          "Use a built-in function, or one of Iceberg's such as system.bucket.");
    }
    return parts == 3 ? Optional.of(namespace(function.subList(0, 1))) : Optional.empty();
  }

  static void checkTableFunction(List<String> function) {
    checkCall(function);
    if (function.size() != 1 || !TABLE_FUNCTIONS.contains(lower(function.get(0)))) {
      throw Refusals.notATable("The table function " + Refusals.quote(new Name(function)));
    }
  }

  /** A schema may be called {@code json}, so {@code json.events} is a table like any other. */
  private static boolean isFile(List<String> parts) {
    String last = parts.get(parts.size() - 1);
    if (last.startsWith("/") || last.contains(":/")) {
      return true;
    }
    if (parts.size() < 2) {
      return false;
    }
    String format = lower(parts.get(parts.size() - 2));
    boolean className = format.startsWith("org.apache.");
    return className
        || (FILE_FORMATS.contains(format) && last.chars().anyMatch(c -> "/\\.:*~".indexOf(c) >= 0));
  }

  private static String lower(String text) {
    return text.toLowerCase(Locale.ROOT);
  }
}
