package io.junction.service.connection;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.TextNode;
import io.junction.contract.QueryResult;
import io.junction.contract.SqlContext;
import io.junction.contract.SqlSetting;
import io.junction.contract.State;
import io.junction.contract.Statement;
import io.junction.ledger.access.Subject;
import java.time.Instant;
import java.util.List;
import java.util.UUID;

/** The statements that a connection answers by itself. They are stored nowhere. */
final class Answers {
  private static final List<QueryResult.Column> SETTINGS =
      List.of(new QueryResult.Column("key", "STRING"), new QueryResult.Column("value", "STRING"));

  private Answers() {}

  static Statement done(Subject subject, String verb, String sql, String... warnings) {
    Instant now = Instant.now();
    return Statement.withoutEntry(
        UUID.randomUUID(),
        State.SUCCEEDED,
        verb,
        subject.workspace().name(),
        subject.principal(),
        sql,
        now,
        now,
        /* error= */ null,
        List.of(warnings));
  }

  static QueryResult settings(List<SqlSetting> shown, SqlContext context) {
    return new QueryResult(
        SETTINGS,
        shown.stream()
            .map(
                setting ->
                    List.<JsonNode>of(
                        TextNode.valueOf(setting.key()), TextNode.valueOf(context.get(setting))))
            .toList(),
        null);
  }
}
