package io.junction.contract;

import com.fasterxml.jackson.annotation.JsonEnumDefaultValue;

/** What a closed entry's outcome rests on. */
public record Proof(Kind kind, String detail) {
  /** The kinds of evidence. */
  public enum Kind implements Coded {
    /** The catalog showed the snapshot or table that carries the operation's id. */
    CATALOG,
    /** The index changed in the transaction that marked the operation landed. */
    INDEX,
    /** The operation was revoked with no commit past the fence. */
    FENCE,
    /** Nothing landed while another engine held its lease. */
    ABSENCE,
    /** The table gained no snapshot at all in the entry's window. */
    FORENSIC,
    /** Its writer said so. */
    WRITER,
    /** An admin said so, and gave a reason. */
    OPERATOR,
    @JsonEnumDefaultValue
    UNRECOGNIZED
  }
}
