package io.junction.sql;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** One parser for all tests, opened as the worker opens it. */
final class SharedParser {
  static final String CLASS_PATH = readClassPath();
  static final SqlParser PARSER = SqlParser.open(CLASS_PATH);

  private SharedParser() {}

  private static String readClassPath() {
    try {
      return Files.readString(Path.of("target", "engine.classpath"));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
