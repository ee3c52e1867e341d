package io.junction.lab;

import static java.util.stream.Collectors.joining;

import io.junction.local.LocalStack;
import java.net.URI;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.connect.SparkSession;
import org.jspecify.annotations.Nullable;

/** The stack's Spark without Junction. Its catalog {@code upstream} is the reference server. */
public final class PlainSpark {
  private final LocalStack stack;
  private final URI reference;
  private final Map<String, String> storage;
  private @Nullable SparkSession session;
  private long sessionsServer;

  PlainSpark(LocalStack stack, URI reference, Map<String, String> storage) {
    this.storage = storage;
    this.stack = stack;
    this.reference = reference;
  }

  /** The name of an upstream table in the SQL of {@link #sql}. */
  public static String name(TableIdentifier table) {
    return Stream.concat(Arrays.stream(table.namespace().levels()), Stream.of(table.name()))
        .map(part -> "`" + part.replace("`", "``") + "`")
        .collect(joining(".", "upstream.", ""));
  }

  public List<Row> sql(String sql) {
    return session().sql(sql).collectAsList();
  }

  /** A query's rows as {@link Rows} writes them, in the query's order. */
  public List<String> rows(String query) {
    return sql(query).stream().map(Rows::text).toList();
  }

  /** A new session with one Iceberg REST catalog, such as a face. The caller closes it. */
  public SparkSession newSession(String catalog, URI address, Map<String, String> properties) {
    SparkSession fresh = SparkSession.builder().remote(stack.sparkUrl()).create();
    String key = "spark.sql.catalog." + catalog;
    fresh.conf().set(key, "org.apache.iceberg.spark.SparkCatalog");
    fresh.conf().set(key + ".type", "rest");
    fresh.conf().set(key + ".uri", address.toString());
    fresh.conf().set(key + ".cache-enabled", "false");
    fresh.conf().set(key + ".rest.auth.type", "none");
    fresh.conf().set(key + ".rest-metrics-reporting-enabled", "false");
    properties.forEach((name, value) -> fresh.conf().set(key + "." + name, value));
    return fresh;
  }

  /** Closing the session would wait for a server that may be dead. */
  public static void disconnect(SparkSession session) {
    session.client().channel().shutdownNow();
  }

  synchronized void close() {
    if (session != null) {
      disconnect(session);
      session = null;
    }
  }

  /** The shared session, made anew after Spark has restarted. */
  private synchronized SparkSession session() {
    if (session == null || sessionsServer != stack.spark().pid()) {
      close();
      sessionsServer = stack.spark().pid();
      session = newSession("upstream", reference, storage);
    }
    return session;
  }
}
