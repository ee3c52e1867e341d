package io.junction.protocol;

import io.junction.contract.Actor;
import io.junction.contract.StatementRequest;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The input of a write workflow.
 *
 * @param operationId assigned before anything runs
 * @param key the caller's idempotency key; a dry run has none
 * @param writer the way in that started the workflow
 * @param plan set if that way in has already asked the gate
 */
public record WriteRequest(
    UUID operationId,
    Actor actor,
    @Nullable String key,
    StatementRequest statement,
    String writer,
    @Nullable Plan plan) {

  public WriteRequest {
    key = statement.dryRun() ? null : key;
  }

  public WriteRequest(
      UUID operationId,
      Actor actor,
      @Nullable String key,
      StatementRequest statement,
      String writer) {
    this(operationId, actor, key, statement, writer, null);
  }
}
