package io.junction.local;

import static io.junction.local.Loopback.freePort;

import java.util.Optional;
import java.util.function.Consumer;

/** The ports of a stack. The first three are those of its first worker. */
public record Ports(
    int api, int face, int sql, int temporal, int temporalUi, int spark, int postgres) {
  public static Ports free() {
    return new Ports(
        freePort(), freePort(), freePort(), freePort(), freePort(), freePort(), freePort());
  }

  /** The API's port as asked. Each other server gets its usual port, or a free one if it must. */
  static Ports usual(int api, Consumer<String> notices) {
    Optional<String> error = Loopback.bindError(api);
    if (error.isPresent()) {
      throw new StackException(
          "Port %d cannot be used (%s). Free it, choose another with --port N, or pass --port 0."
              .formatted(api, error.get()));
    }
    return new Ports(
        api,
        usualOrFree(8181, "the catalog", api, notices),
        usualOrFree(10_000, "the SQL port", api, notices),
        usualOrFree(7233, "Temporal", api, notices),
        usualOrFree(8233, "the Temporal UI", api, notices),
        usualOrFree(15002, "Spark", api, notices),
        usualOrFree(5433, "PostgreSQL", api, notices));
  }

  private static int usualOrFree(int usual, String server, int api, Consumer<String> notices) {
    if (usual != api && Loopback.bindError(usual).isEmpty()) {
      return usual;
    }
    int port;
    do {
      port = freePort();
    } while (port == api);
    notices.accept("Port %d is taken, so %s listens on %d.".formatted(usual, server, port));
    return port;
  }
}
