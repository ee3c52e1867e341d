package io.junction.service.result;

import com.fasterxml.jackson.databind.JsonNode;
import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.Scheduler;
import com.google.common.primitives.Ints;
import io.junction.contract.QueryResult;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The pages that clients are reading. They share one budget, and an idle one has none. */
@Singleton
public final class HeldPages {
  private static final long MAX_BYTES = 64 << 20;
  private static final Duration MAX_IDLE = Duration.ofSeconds(30);

  private final Cache<Rows, QueryResult> pages;

  @Inject
  public HeldPages() {
    this(MAX_BYTES);
  }

  public HeldPages(long maxBytes) {
    pages =
        Caffeine.newBuilder()
            .maximumWeight(maxBytes)
            .weigher((Rows reader, QueryResult page) -> Ints.saturatedCast(bytes(page)))
            .expireAfterAccess(MAX_IDLE)
            .scheduler(Scheduler.systemScheduler())
            .executor(Runnable::run)
            .build();
  }

  @Nullable QueryResult find(Rows reader) {
    return pages.getIfPresent(reader);
  }

  void keep(Rows reader, QueryResult page) {
    pages.put(reader, page);
  }

  void drop(Rows reader) {
    pages.invalidate(reader);
  }

  /** About what the page takes of the heap. */
  private static long bytes(QueryResult page) {
    return page.rows().stream().flatMap(List::stream).mapToLong(HeldPages::bytes).sum();
  }

  private static long bytes(JsonNode value) {
    long bytes = 64 + (value.isTextual() ? 2L * value.textValue().length() : 0);
    for (JsonNode child : value) {
      bytes += bytes(child);
    }
    for (Map.Entry<String, JsonNode> member : value.properties()) {
      bytes += 2L * member.getKey().length();
    }
    return bytes;
  }
}
