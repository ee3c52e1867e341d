package io.junction.contract;

import com.fasterxml.jackson.annotation.JsonInclude;
import org.jspecify.annotations.Nullable;

/**
 * The body of a refusal, an RFC 9457 problem document.
 *
 * @param statement in a script, the number of the one that is refused, from 1
 * @param line with the column, the {@link Position} of the fault, if it is known
 * @param error with either of those, the refusal in the form that a failed statement has
 */
public record Problem(
    int status,
    ErrorCode code,
    String title,
    String detail,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Integer statement,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Integer line,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Integer column,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable StatementError error) {
  public static Problem of(JunctionException e) {
    StatementError error = StatementError.of(e);
    return new Problem(
        e.code().status(),
        e.code(),
        e.code().meaning(),
        e.detail(),
        error.statement(),
        error.line(),
        error.column(),
        error.statement() == null && error.line() == null ? null : error);
  }
}
