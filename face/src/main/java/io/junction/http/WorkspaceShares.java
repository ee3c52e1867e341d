package io.junction.http;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.javalin.http.Context;
import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.ledger.access.Issuer;
import io.junction.ledger.access.Secret;
import java.time.Duration;
import java.util.HexFormat;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.function.Function;

/** Finds the share that a request counts against. It authenticates nothing. */
public final class WorkspaceShares {
  /** Stands for all callers without a workspace, who have one share between them. */
  public static final UUID NO_WORKSPACE = new UUID(0, 0);

  /** Bounds the queue of lookups while each one waits for a service that is unavailable. */
  private static final Duration MAX_QUEUED = Duration.ofSeconds(5);

  private final int maxRequests;
  private final Function<Secret, UUID> workspaceOf;
  private final Map<UUID, WorkspaceShare> shares = new ConcurrentHashMap<>();

  /** So that a flood from one workspace reaches PostgreSQL only through its own threads. */
  private final Cache<String, UUID> recent =
      Caffeine.newBuilder().maximumSize(10_000).expireAfterWrite(Duration.ofSeconds(10)).build();

  /** Takes what tells a secret's workspace, or refuses the secret. */
  public WorkspaceShares(int maxRequests, Function<Secret, UUID> workspaceOf) {
    this.maxRequests = maxRequests;
    this.workspaceOf = workspaceOf;
  }

  /**
   * The share of the workspace that the request's token belongs to. A lookup takes a thread of the
   * share without a workspace, but none of its requests, which anyone can use up.
   */
  public CompletableFuture<WorkspaceShare> of(Context http) {
    return CompletableFuture.completedFuture(http)
        .thenCompose(this::findWorkspace)
        .thenApply(workspace -> of(http, workspace));
  }

  public WorkspaceShare of(Context http, UUID workspace) {
    Executor pool = RequestIo.of(http).connector().getExecutor();
    return shares.computeIfAbsent(
        workspace, first -> new WorkspaceShare(maxRequests, ByteBudget.DEFAULT_LIMIT, pool));
  }

  private CompletableFuture<UUID> findWorkspace(Context http) {
    Secret secret = Secret.bearer(http.header("Authorization"));
    String hash = HexFormat.of().formatHex(secret.hash());
    UUID workspace = recent.getIfPresent(hash);
    if (workspace != null) {
      return CompletableFuture.completedFuture(workspace);
    }
    long deadline = System.nanoTime() + MAX_QUEUED.toNanos();
    WorkKind kind = Issuer.mayHaveIssued(secret) ? WorkKind.JWT_LOOKUP : WorkKind.TOKEN_LOOKUP;
    return CompletableFuture.supplyAsync(
        () -> lookUp(secret, hash, deadline), of(http, NO_WORKSPACE).threads(kind));
  }

  private UUID lookUp(Secret secret, String hash, long deadline) {
    UUID workspace = recent.getIfPresent(hash);
    if (workspace == null) {
      if (System.nanoTime() - deadline > 0) {
        throw new JunctionException(
            ErrorCode.UNAVAILABLE,
            "The token could not be checked in time, since PostgreSQL or the token's issuer is slow or away. Send the request again.");
      }
      workspace = workspaceOf.apply(secret);
      recent.put(hash, workspace);
    }
    return workspace;
  }
}
