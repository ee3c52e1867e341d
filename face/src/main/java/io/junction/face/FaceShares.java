package io.junction.face;

import io.javalin.http.Context;
import io.javalin.http.ExceptionHandler;
import io.javalin.http.Handler;
import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.http.WorkKind;
import io.junction.http.WorkspaceShare;
import io.junction.http.WorkspaceShares;
import io.junction.ledger.Store;
import io.junction.ledger.access.Secret;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.slf4j.MDC;

/** Runs each call to the face within its workspace's share, once its body has arrived. */
final class FaceShares {
  private final WorkspaceShares shares;
  private final ExceptionHandler<Exception> fail;

  FaceShares(Store store, int maxRequests, ExceptionHandler<Exception> fail) {
    this.shares = new WorkspaceShares(maxRequests, secret -> workspaceOf(store, secret));
    this.fail = fail;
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
                    ? CompletableFuture.completedFuture(
                        shares.of(http, WorkspaceShares.NO_WORKSPACE))
                    : CompletableFuture.failedFuture(failure));
  }

  private CompletableFuture<Boolean> serve(Handler handler, Context http, WorkspaceShare share) {
    long deadline = System.nanoTime() + TableReserved.MAX_WAIT.toNanos();
    return share
        .serve(
            http, Exchange.LARGEST_BODY, WorkKind.FACE, () -> run(handler, http, share, deadline))
        .exceptionally(FaceShares::notServed);
  }

  private CompletableFuture<Boolean> run(
      Handler handler, Context http, WorkspaceShare share, long deadline) {
    try {
      handler.handle(http);
    } catch (TableReserved reserved) {
      http.attribute(TableReserved.HELD, true);
      return reserved
          .awaitFree(deadline, share.threads(WorkKind.FACE))
          .thenCompose(free -> free ? run(handler, http, share, deadline) : failed(reserved, http));
    } catch (Exception e) {
      return failed(e, http);
    } finally {
      MDC.remove(Callers.OPERATION_ID);
    }
    return CompletableFuture.completedFuture(true);
  }

  private CompletableFuture<Boolean> failed(Exception e, Context http) {
    fail.handle(e, http);
    return CompletableFuture.completedFuture(true);
  }

  /** Never a 4xx: this may be the resend of a commit that landed, whose files must stay. */
  private static boolean notServed(Throwable failure) {
    Throwable cause = failure instanceof CompletionException ? failure.getCause() : failure;
    if (cause instanceof JunctionException own) {
      throw new JunctionException(ErrorCode.UNAVAILABLE, own.detail(), failure);
    }
    throw new IllegalStateException(failure);
  }

  private static UUID workspaceOf(Store store, Secret secret) {
    if (secret.is(Secret.Kind.ATTEMPT)) {
      UUID operation = store.attempts().find(secret).orElseThrow(Secret::unknown).operationId();
      return store.ledger().get(operation).workspaceId();
    }
    return secret.is(Secret.Kind.QUERY)
        ? store.queries().running(secret).orElseThrow(Secret::unknown).workspaceId()
        : store.tokens().authenticate(secret, null).workspace().id();
  }
}
