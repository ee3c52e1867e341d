package io.junction.local;

import java.nio.file.Path;

/**
 * The PostgreSQL of a data directory without the rest of its stack, which cannot start meanwhile.
 */
final class OwnPostgres implements AutoCloseable {
  private final DataDirectory directory;
  private final PostgresServer server;
  private final Child process;

  OwnPostgres(Path root, String password) {
    directory = DataDirectory.open(root);
    server = new PostgresServer(directory, Loopback.freePort(), password);
    process = new Child("postgres", server, directory.logs().resolve("postgres.log"));
    try {
      process.start();
    } catch (RuntimeException e) {
      close();
      throw e;
    }
  }

  String url() {
    return server.url();
  }

  String jdbcUrl() {
    return server.jdbcUrl();
  }

  @Override
  public void close() {
    try (directory) {
      process.close();
    }
  }
}
