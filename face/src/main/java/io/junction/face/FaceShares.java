package io.junction.face;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.javalin.http.Context;
import io.javalin.http.Handler;
import io.junction.commit.SendAgain;
import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.http.WorkKind;
import io.junction.http.WorkspaceShare;
import io.junction.http.WorkspaceShares;
import io.junction.ledger.index.Dataset;
import io.junction.ledger.operation.Turns;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import org.slf4j.MDC;

/** Runs each call to the face within its workspace's share, once its body has arrived. */
final class FaceShares {
  /** The attribute of a request that has waited for a reserved table. */
  static final String HELD = "junction.held";

  private static final Duration POLL = Duration.ofMillis(200);

  private final WorkspaceShares shares;
  private final Turns turns;

  FaceShares(Callers callers, Turns turns, int maxRequests) {
    this.shares = new WorkspaceShares(maxRequests, callers::workspaceOf);
    this.turns = turns;
  }

  Handler around(Handler handler) {
    return http ->
        http.future(() -> shareOf(http).thenCompose(share -> serve(handler, http, share)));
  }

  /** A caller that is not known gets its 401 from the handler, which may first have to look. */
  private CompletableFuture<WorkspaceShare> shareOf(Context http) {
    return shares
        .of(http)
        .exceptionallyCompose(
            failure ->
                failure.getCause() instanceof JunctionException own && own.refusal()
                    ? completedFuture(shares.of(http, WorkspaceShares.NO_WORKSPACE))
                    : CompletableFuture.failedFuture(failure));
  }

  private CompletableFuture<Boolean> serve(Handler handler, Context http, WorkspaceShare share) {
    long deadline = System.nanoTime() + SendAgain.MAX_WAIT.toNanos();
    return share
        .serve(http, Exchange.MAX_BODY, WorkKind.FACE, () -> run(handler, http, share, deadline))
        .exceptionally(FaceShares::notServed);
  }

  private CompletableFuture<Boolean> run(
      Handler handler, Context http, WorkspaceShare share, long deadline) {
    try {
      handler.handle(http);
    } catch (SendAgain e) {
      if (e.reserved().isEmpty()) {
        return failed(e, http);
      }
      // The commit is held, so that its client does not spin.
      http.attribute(HELD, true);
      return awaitFree(e.reserved().get(), deadline, share.threads(WorkKind.FACE))
          .thenCompose(free -> free ? run(handler, http, share, deadline) : failed(e, http));
    } catch (Exception e) {
      return failed(e, http);
    } finally {
      MDC.remove(Callers.OPERATION_ID);
    }
    return completedFuture(true);
  }

  /** Completes with whether the table was free in time. It holds no thread between its looks. */
  private CompletableFuture<Boolean> awaitFree(
      Dataset table, long deadlineNanos, Executor threads) {
    return CompletableFuture.supplyAsync(
            () -> turns.reserved(table),
            CompletableFuture.delayedExecutor(POLL.toMillis(), TimeUnit.MILLISECONDS, threads))
        .thenCompose(
            reserved -> {
              boolean inTime = System.nanoTime() - deadlineNanos < 0;
              return reserved && inTime
                  ? awaitFree(table, deadlineNanos, threads)
                  : completedFuture(inTime);
            });
  }

  private static CompletableFuture<Boolean> failed(Exception e, Context http) {
    Face.fail(e, http);
    return completedFuture(true);
  }

  /** Never a 4xx: this may be the resend of a commit that landed, whose files must stay. */
  private static boolean notServed(Throwable failure) {
    Throwable cause = failure instanceof CompletionException ? failure.getCause() : failure;
    if (cause instanceof JunctionException own) {
      throw new JunctionException(ErrorCode.UNAVAILABLE, own.detail(), failure);
    }
    throw new IllegalStateException(failure);
  }
}
