package io.junction.protocol;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import io.junction.contract.Proof;
import io.junction.contract.StatementError;
import io.junction.contract.Waiting;

/** What is established about an operation. */
@JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "verdict")
@JsonSubTypes({
  @JsonSubTypes.Type(value = Verdict.Committed.class, name = "committed"),
  @JsonSubTypes.Type(value = Verdict.NoOp.class, name = "no_op"),
  @JsonSubTypes.Type(value = Verdict.Aborted.class, name = "aborted"),
  @JsonSubTypes.Type(value = Verdict.Unsettled.class, name = "unsettled")
})
public sealed interface Verdict {
  /** The write is in the catalog. */
  record Committed(Proof proof) implements Verdict {}

  /** This attempt succeeded without a commit. */
  record NoOp(int attempt, Proof proof) implements Verdict {}

  /** Nothing landed up to this attempt, and no other is to follow. */
  record Aborted(int attempt, StatementError error, Proof proof) implements Verdict {}

  /** Either the write may yet land, or it did not and deserves another attempt. */
  record Unsettled(Waiting waiting) implements Verdict {}
}
