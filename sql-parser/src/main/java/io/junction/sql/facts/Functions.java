package io.junction.sql.facts;

import java.util.List;
import java.util.Locale;
import java.util.Set;

/** Which of Spark's functions a statement may not call. */
public final class Functions {
  /** They call Java methods, or take a file, URL or class name among their arguments or options. */
  private static final Set<String> ACCESSING_OUTSIDE =
      Set.of(
          "reflect",
          "try_reflect",
          "java_method",
          "from_avro",
          "to_avro",
          "schema_of_avro",
          "from_protobuf",
          "to_protobuf",
          "from_xml",
          "schema_of_xml");

  /** The one table function of Spark's that does not make its rows from its arguments. */
  private static final String READS_LOGS = "python_worker_logs";

  private Functions() {}

  public static boolean accessesOutside(List<String> function) {
    return ACCESSING_OUTSIDE.contains(last(function));
  }

  /** Whether it is named as a built-in function, or as one of Iceberg's. */
  public static boolean isBuiltInOrIceberg(List<String> function) {
    int parts = function.size();
    return parts == 1 || (parts <= 3 && function.get(parts - 2).equalsIgnoreCase("system"));
  }

  /** Whether a function that SHOW FUNCTIONS lists would be refused. */
  public static boolean isRefused(List<String> function) {
    return accessesOutside(function)
        || !isBuiltInOrIceberg(function)
        || last(function).equals(READS_LOGS);
  }

  private static String last(List<String> function) {
    return function.get(function.size() - 1).toLowerCase(Locale.ROOT);
  }
}
