package io.junction.contract;

import com.fasterxml.jackson.annotation.JsonEnumDefaultValue;

/** What the ledger says became of a write. */
public enum Outcome implements Coded {
  /** Not known yet. */
  OPEN,
  /** It landed, once. */
  COMMITTED,
  /** It succeeded and changed nothing. */
  NO_OP,
  /** It did not land and never can. */
  ABORTED,
  @JsonEnumDefaultValue
  UNRECOGNIZED
}
