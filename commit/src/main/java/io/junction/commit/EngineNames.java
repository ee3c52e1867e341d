package io.junction.commit;

import io.junction.ledger.access.Caller;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import org.apache.iceberg.EnvironmentContext;
import org.apache.iceberg.Snapshot;
import org.jspecify.annotations.Nullable;

/** Finds another engine's name for the ledger. All of it is the engine's own word. */
public final class EngineNames {
  private static final String TRINO = "Trino";

  /** What Iceberg's Java client calls itself, in whichever engine it runs. */
  private static final Pattern LIBRARY = Pattern.compile("Apache-HttpClient/|Apache Iceberg ");

  /** The name starts with the id of a query. */
  private static final Pattern TRINOS_STATISTICS =
      Pattern.compile("/\\d{8}_\\d{6}_\\d{5}_\\w{5}-[^/]*$");

  private EngineNames() {}

  /** By a request's headers. Iceberg's release says more than that of its HTTP client. */
  public static @Nullable String ofClient(@Nullable String userAgent, @Nullable String library) {
    return library != null && isOnlyLibrary(userAgent)
        ? StringUtils.substringBefore(library, " (commit")
        : userAgent;
  }

  /** The caller under the name that its commit shows, unless its request gave one. */
  public static Caller.Token named(Caller.Token engine, Commit commit) {
    return isOnlyLibrary(engine.userAgent())
        ? shownBy(commit).map(name -> new Caller.Token(engine.rights(), name)).orElse(engine)
        : engine;
  }

  private static boolean isOnlyLibrary(@Nullable String name) {
    return name == null || LIBRARY.matcher(name).lookingAt();
  }

  private static Optional<String> shownBy(Commit commit) {
    Map<String, String> summary = commit.lastSnapshot().map(Snapshot::summary).orElse(Map.of());
    String name = summary.get(EnvironmentContext.ENGINE_NAME);
    if (name != null) {
      String version = summary.getOrDefault(EnvironmentContext.ENGINE_VERSION, "");
      return Optional.of((StringUtils.capitalize(name) + " " + version).strip());
    }
    return summary.containsKey("trino_query_id")
            || CleanedFiles.statisticsOf(commit).stream().anyMatch(TRINOS_STATISTICS.asPredicate())
        ? Optional.of(TRINO)
        : Optional.empty();
  }
}
