package io.junction.port;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.junction.contract.Json;
import io.junction.contract.Text;
import io.junction.lab.Lake;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.Writer;
import java.net.URISyntaxException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A PyHive connection that sends statements, and reads listings, the way dbt-spark does. */
final class DbtConnection implements AutoCloseable {
  private static final String COMMENT =
      "/* {\"app\": \"dbt\", \"dbt_version\": \"1.11.7\", \"node_id\": \"model.shop.m\"} */\n\n  ";

  record Request(String sql, List<?> bindings) {}

  record Answer(@Nullable List<List<String>> rows, @Nullable String error) {}

  private final Process python;
  private final Writer requests;
  private final BufferedReader answers;

  DbtConnection(Lake lake, String token) throws IOException, URISyntaxException {
    python = PyHive.command("dbt_connection.py", lake, token).start();
    requests = python.outputWriter(UTF_8);
    answers = python.inputReader(UTF_8);
  }

  /** Runs statements in turn, and requires each to succeed. */
  void run(String... statements) throws IOException {
    for (String sql : statements) {
      fetch(sql);
    }
  }

  List<List<String>> fetch(String sql, Object... bindings) throws IOException {
    Answer answer = send(sql, bindings);
    assertThat(answer.error()).as(Text.shorten(sql, 500)).isNull();
    return answer.rows();
  }

  /**
   * A schema's relations, each as {@code name:view}, {@code name:iceberg} or {@code name:other}.
   */
  List<String> relations(String schema) throws IOException {
    Answer listing = send("show table extended in " + schema + " like '*'");
    if (listing.error() != null) {
      assertThat(listing.error()).contains("[SCHEMA_NOT_FOUND]");
      return List.of();
    }
    List<String> relations = new ArrayList<>();
    for (List<String> row : listing.rows()) {
      assertThat(row).hasSize(4).startsWith(schema);
      String information = row.get(3);
      String table = information.contains("Provider: iceberg") ? "iceberg" : "other";
      relations.add(row.get(1) + ":" + (information.contains("Type: VIEW") ? "view" : table));
    }
    return relations;
  }

  /** The columns of a table or view, as in {@code id bigint, name string}. */
  String columns(String relation) throws IOException {
    return fetch("describe extended " + relation).stream()
        .takeWhile(row -> !row.get(0).isEmpty() && !row.get(0).startsWith("#"))
        .map(row -> row.get(0) + " " + row.get(1))
        .collect(joining(", "));
  }

  Answer send(String sql, Object... bindings) throws IOException {
    requests.write(Json.write(new Request(COMMENT + sql + "\n  ", List.of(bindings))) + "\n");
    requests.flush();
    String line = answers.readLine();
    if (line == null) {
      throw new AssertionError(new String(python.getErrorStream().readAllBytes(), UTF_8));
    }
    return Json.read(line, Answer.class);
  }

  @Override
  public void close() {
    python.destroyForcibly();
  }
}
