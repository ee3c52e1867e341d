package io.junction.workflows.write;

import io.junction.contract.Actor;
import io.junction.contract.StatementRequest;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The input of a write workflow.
 *
 * @param operationId assigned before anything runs
 * @param key the caller's idempotency key
 * @param writer the way in that started the workflow
 */
public record WriteRequest(
    UUID operationId,
    Actor actor,
    @Nullable String key,
    StatementRequest statement,
    String writer) {}
