package io.junction.contract;

import com.fasterxml.jackson.annotation.JsonInclude;
import org.jspecify.annotations.Nullable;

/** Where data came from, in the caller's own ids. Junction stores them and does not read them. */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record Origin(
    @Nullable String originId,
    @Nullable String counterpartyId,
    @Nullable String transferId,
    @Nullable String agreementId) {

  public static final Origin NONE = new Origin(null, null, null, null);
}
