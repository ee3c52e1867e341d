package io.junction.protocol;

import io.junction.contract.Waiting;
import java.time.Duration;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The result of the claim step.
 *
 * @param attempt the operation's latest attempt
 * @param live whether that attempt may run. If not, and there is nothing to wait for, the operation
 *     has only to be settled
 * @param timeLeft until the operation's deadline
 */
public record Claim(
    UUID operationId, int attempt, boolean live, @Nullable Waiting waiting, Duration timeLeft) {}
