package io.junction.contract;

/** The body of a refusal, an RFC 9457 problem document. */
public record Problem(int status, ErrorCode code, String title, String detail) {
  public static Problem of(JunctionException e) {
    return new Problem(e.code().status(), e.code(), e.code().meaning(), e.detail());
  }
}
