package io.junction.catalog.http;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.javalin.http.Context;
import io.junction.ledger.access.Secret;
import java.time.Duration;
import java.util.HexFormat;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;

/** Finds the share that a request counts against. It authenticates nothing. */
public final class Shares {
  /** Stands for all callers without a workspace, who have one share between them. */
  public static final UUID NO_WORKSPACE = new UUID(0, 0);

  private final int maxRequests;
  private final Function<Secret, UUID> workspaceOf;
  private final Map<UUID, Share> shares = new ConcurrentHashMap<>();

  /** So that a flood from one workspace reaches PostgreSQL only through its own lanes. */
  private final Cache<String, UUID> recent =
      Caffeine.newBuilder().maximumSize(10_000).expireAfterWrite(Duration.ofSeconds(10)).build();

  /** Takes what tells a secret's workspace, or refuses the secret. */
  public Shares(int maxRequests, Function<Secret, UUID> workspaceOf) {
    this.maxRequests = maxRequests;
    this.workspaceOf = workspaceOf;
  }

  /** The share of the workspace that the request's token belongs to. */
  public Share of(Context http) {
    Secret secret = Secret.bearer(http.header("Authorization"));
    String hash = HexFormat.of().formatHex(secret.hash());
    UUID workspace = recent.getIfPresent(hash);
    if (workspace == null) {
      workspace = workspaceOf.apply(secret);
      recent.put(hash, workspace);
    }
    return of(http, workspace);
  }

  public Share of(Context http, UUID workspace) {
    return shares.computeIfAbsent(
        workspace, first -> new Share(maxRequests, Transfer.of(http).connector().getExecutor()));
  }
}
