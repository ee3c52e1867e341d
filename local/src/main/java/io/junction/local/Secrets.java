package io.junction.local;

import io.junction.contract.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import org.apache.commons.lang3.RandomUtils;
import org.jspecify.annotations.Nullable;

/** The passwords of one data directory, made once and kept across restarts. */
record Secrets(
    String postgresPassword, String sparkToken, String adminToken, @Nullable String ownerToken) {
  static final String FILE = "secrets.json";

  static Secrets of(DataDirectory directory) {
    Path file = directory.root().resolve(FILE);
    if (Files.notExists(file)) {
      if (Files.exists(directory.root().resolve("postgres/data"))) {
        throw new StackException(
            file
                + " is missing, and it held the database's password. Restore it, or start"
                + " afresh with another --dir.");
      }
      return new Secrets(fresh(), fresh(), fresh(), null).saveIn(directory);
    }
    return in(directory.root());
  }

  /** Those that a data directory has already. */
  static Secrets in(Path root) {
    Path file = root.resolve(FILE);
    try {
      return Json.mapper().readValue(file.toFile(), Secrets.class);
    } catch (IOException e) {
      throw new StackException(
          file + " cannot be read. Restore it, or start afresh with another --dir.", e);
    }
  }

  Secrets withOwnerToken(String token) {
    return new Secrets(postgresPassword, sparkToken, adminToken, token);
  }

  Secrets saveIn(DataDirectory directory) {
    directory.writePrivately(FILE, Json.write(this));
    return this;
  }

  @Override
  public String toString() {
    return "Secrets[hidden]";
  }

  private static String fresh() {
    return HexFormat.of().formatHex(RandomUtils.secure().randomBytes(24));
  }
}
