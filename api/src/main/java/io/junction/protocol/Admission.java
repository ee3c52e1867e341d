package io.junction.protocol;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import io.junction.contract.Statement;

/** The result of the admit step. A refusal is a failure of the step. */
@JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "admission")
@JsonSubTypes({
  @JsonSubTypes.Type(value = Admission.Known.class, name = "known"),
  @JsonSubTypes.Type(value = Admission.Admitted.class, name = "admitted")
})
public sealed interface Admission {
  /** The ledger already has this operation, or another with its key. */
  record Known(Statement statement) implements Admission {}

  /** The gate lets a new write in. */
  record Admitted(Plan plan) implements Admission {}
}
