package io.junction.contract;

import com.fasterxml.jackson.annotation.JsonFormat;
import org.jspecify.annotations.Nullable;

/** The bodies of the routes for other engines' operations. */
public final class OperationRequests {
  private OperationRequests() {}

  /**
   * {@code POST /v1/operations}.
   *
   * @param attributable false for a writer that bypasses the face; true when left out
   * @param claimSeconds how long the lease lasts, and each renewal; 300 when left out
   */
  public record Open(
      String table, @Nullable Boolean attributable, @Nullable Integer claimSeconds) {}

  /** {@code POST /v1/operations/{id}/close}. An admin gives a reason. */
  public record Close(
      Outcome outcome,
      @JsonFormat(shape = JsonFormat.Shape.STRING) @Nullable Long snapshotId,
      @Nullable String reason) {}
}
