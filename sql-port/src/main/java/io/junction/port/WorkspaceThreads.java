package io.junction.port;

import com.google.common.util.concurrent.ThreadFactoryBuilder;
import io.junction.http.WorkKind;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;

/** Each workspace's share of the port's threads, which is what it has of an HTTP server's. */
final class WorkspaceThreads {
  /** See {@link WorkKind}. */
  record Share(Executor ledger, Executor services) {}

  private final Executor pool =
      Executors.newCachedThreadPool(
          new ThreadFactoryBuilder().setDaemon(true).setNameFormat("sql-port-work-%d").build());
  private final Map<UUID, Share> shares = new ConcurrentHashMap<>();

  Share of(UUID workspaceId) {
    return shares.computeIfAbsent(
        workspaceId,
        first -> new Share(WorkKind.LEDGER.limit(pool), WorkKind.SERVICES.limit(pool)));
  }
}
