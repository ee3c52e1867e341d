package io.junction.port;

import io.junction.engine.HiveAnswers;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hive.service.rpc.thrift.TProtocolVersion;

/**
 * PyHive's SQLAlchemy dialect and Superset read three statements' answers as Hive gives them. They
 * are known by PyHive's version of the protocol and their exact texts, which dbt never sends.
 */
final class PyHiveDialect {
  private static final Pattern LISTING = Pattern.compile("SHOW (TABLES|VIEWS)( IN `[^`]+`)?");
  private static final Pattern DESCRIPTION = Pattern.compile("DESCRIBE ([\\w.]{1,400})");

  private PyHiveDialect() {}

  /** The text to run for a client's. */
  static String sqlOf(TProtocolVersion client, String sql) {
    return isPyHive(client)
            && (LISTING.matcher(sql).matches() || DESCRIPTION.matcher(sql).matches())
        ? HiveAnswers.COMMENT + " " + sql
        : sql;
  }

  /** The message for a table that was not found, with the words that {@code has_table} expects. */
  static String notFound(TProtocolVersion client, String sql, String message) {
    Matcher description = DESCRIPTION.matcher(sql);
    return isPyHive(client) && description.matches()
        ? message + " SemanticException: Table not found " + description.group(1)
        : message;
  }

  private static boolean isPyHive(TProtocolVersion client) {
    return client == TProtocolVersion.HIVE_CLI_SERVICE_PROTOCOL_V6;
  }
}
