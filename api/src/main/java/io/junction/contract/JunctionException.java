package io.junction.contract;

import org.jspecify.annotations.Nullable;

/**
 * A request that Junction did not carry out. With a 4xx code nothing changed. With {@link
 * ErrorCode#UNAVAILABLE} the request may have been accepted: send it again with the same key.
 */
public final class JunctionException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final ErrorCode code;
  private final String detail;

  public JunctionException(ErrorCode code, String detail) {
    this(code, detail, null);
  }

  public JunctionException(ErrorCode code, String detail, @Nullable Throwable cause) {
    super(code.code() + ": " + detail, cause);
    this.code = code;
    this.detail = detail;
  }

  public static JunctionException invalid(String detail) {
    return new JunctionException(ErrorCode.INVALID_REQUEST, detail);
  }

  public ErrorCode code() {
    return code;
  }

  /** The cause and the next step, for a person. */
  public String detail() {
    return detail;
  }

  /** Whether this is a refusal, which changed nothing. */
  public boolean refusal() {
    return code.status() < 500;
  }
}
