package io.junction.contract;

import com.fasterxml.jackson.annotation.JsonEnumDefaultValue;

/** Where a statement stands. A write whose outcome is not known yet is running. */
public enum State implements Coded {
  RUNNING,
  SUCCEEDED,
  FAILED,
  CANCELLED,
  @JsonEnumDefaultValue
  UNRECOGNIZED
}
