package io.junction.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SqlContextTest {
  @ParameterizedTest
  @CsvSource(
      quoteCharacter = '`',
      value = {
        "spark.sql.ansi.enabled, FALSE, false",
        "SPARK.SQL.ANSI.ENABLED, True, true",
        "spark.sql.sources.partitionOverwriteMode, 'dynamic', DYNAMIC",
        "spark.sql.session.timeZone, Europe/Paris, Europe/Paris",
        "spark.sql.session.timeZone, -8:00, -08:00",
        "spark.sql.session.timeZone, Etc/UTC, UTC",
        "spark.sql.session.timeZone, utc, UTC"
      })
  void aValueHasOneSpelling(String key, String given, String kept) {
    assertThat(SqlContext.NONE.with(Map.of(key, given)).get(SqlSetting.named(key))).isEqualTo(kept);
  }

  @ParameterizedTest
  @CsvSource({
    "spark.sql.runSQLOnFiles, true, spark.sql.runSQLOnFiles is not allowed",
    "spark.sql.ansi.enabled, maybe, true or false",
    "spark.sql.session.timeZone, Mars/Olympus, Europe/Paris"
  })
  void anythingElseIsRefused(String key, String value, String message) {
    assertThatThrownBy(() -> SqlContext.NONE.with(Map.of(key, value)))
        .hasMessageContaining(message);
    SqlContext forged = new SqlContext(new TreeMap<>(Map.of(key, value)), List.of(), false);
    assertThatThrownBy(forged::check).hasMessageContaining(message);
  }

  /** Stored fingerprints of requests are made from their JSON. */
  @Test
  void aRequestUnderTheDefaultsHasNoContext() {
    StatementRequest plain = StatementRequest.of("SELECT 1");
    StatementRequest paris = plain.inTimeZone(ZoneId.of("Europe/Paris"));

    assertThat(Json.write(paris.inTimeZone(ZoneOffset.UTC)))
        .isEqualTo(Json.write(plain))
        .doesNotContain("context");
    assertThat(Json.read(Json.write(paris), StatementRequest.class)).isEqualTo(paris);
  }

  @Test
  void viewsAreLimitedInNumberAndSize() {
    SqlContext context = SqlContext.NONE;
    for (int i = 0; i < SqlContext.MAX_VIEWS; i++) {
      context = context.withView(view("v" + i, "SELECT 1"));
    }

    context.withView(view("V0", "SELECT 2")).check();
    assertThatThrownBy(context.withView(view("more", "SELECT 1"))::check)
        .hasMessageContaining("at most 100");
    assertThatThrownBy(context.withView(view("v0", " ".repeat(1 << 20)))::check)
        .hasMessageContaining("1 MiB");
  }

  private static TemporaryView view(String name, String text) {
    return new TemporaryView(name, text, List.of(), null, new TreeMap<>(), List.of());
  }
}
