package io.junction.contract;

import com.fasterxml.jackson.annotation.JsonEnumDefaultValue;

/** The steps of the write protocol that a ledger entry can stand at. */
public enum Step implements Coded {
  OPEN,
  CLAIM,
  EXECUTE,
  CONFIRM,
  CLOSE,
  COMPENSATE,
  @JsonEnumDefaultValue
  UNRECOGNIZED
}
