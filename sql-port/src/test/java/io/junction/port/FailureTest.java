package io.junction.port;

import static org.assertj.core.api.Assertions.assertThat;

import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.service.gate.SchemaAbsent;
import io.junction.service.gate.TableAbsent;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FailureTest {
  @Test
  void onlyWhatIsSurelyAbsentGetsSparksClass() {
    assertThat(text(ErrorCode.NOT_FOUND, "No schema.", new SchemaAbsent()))
        .isEqualTo("[SCHEMA_NOT_FOUND] No schema. (not-found)");
    assertThat(text(ErrorCode.UNRESOLVED_TABLE, "No table.", new TableAbsent()))
        .isEqualTo("[TABLE_OR_VIEW_NOT_FOUND] No table. (unresolved-table)");
    assertThat(text(ErrorCode.NOT_FOUND, "No schema.", null)).doesNotContain("NOT_FOUND");
    assertThat(text(ErrorCode.UNRESOLVED_TABLE, "No table.", null)).doesNotContain("NOT_FOUND");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "[SCHEMA_NOT_FOUND]",
        "[TABLE_OR_VIEW_NOT_FOUND]",
        "NoSuchNamespaceException",
        "Table or view not found"
      })
  void anOutageOrAListingNeverSaysAbsent(String words) {
    assertThat(text(ErrorCode.UNAVAILABLE, words, null)).doesNotContain(words);
    assertThat(failed("SELECT", "engine-unavailable", words).text()).doesNotContain(words);
    assertThat(failed("SHOW", "sql-error", words).text()).doesNotContain(words);
    assertThat(failed("SELECT", "sql-error", words).text()).startsWith(words);
  }

  @Test
  void aParseErrorKeepsSparksState() {
    JunctionException e =
        new JunctionException(ErrorCode.PLAN_FAILED, "[INVALID_IDENTIFIER] a-b. SQLSTATE: 42602");
    assertThat(Failure.of(e).sqlState()).isEqualTo("42602");
  }

  @Test
  void aFaultShowsOnlyItsErrorId() {
    Failure failure = Failure.of(new IllegalStateException("s3://bucket/secret"));
    assertThat(failure.text()).contains("error id").doesNotContain("secret");
    assertThat(failure.sqlState()).isEqualTo("XX000");
  }

  private static String text(ErrorCode code, String detail, Throwable cause) {
    return Failure.of(new JunctionException(code, detail, cause)).text();
  }

  private static Failure failed(String verb, String code, String message) {
    String fields = "{'state': 'failed', 'error': {'code': '%s', 'message': '%s'}}";
    return Failure.of(FakeBackend.statement(verb, fields.formatted(code, message)));
  }
}
