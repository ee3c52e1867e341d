package io.junction.spark;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;

/** How a worker tells which plugin a Spark server has. It needs none of Spark's classes. */
public final class PluginVersion {
  /** The server's setting that holds the version of its plugin. */
  public static final String SETTING = "spark.junction.plugin.version";

  /** The server's setting that holds an id, which is new at each start. */
  public static final String START_SETTING = "spark.junction.plugin.start";

  /** The start of the SHA-256 of this module's sources, which the build computes. */
  public static final String CURRENT = read();

  private PluginVersion() {}

  private static String read() {
    try (InputStream in =
        requireNonNull(PluginVersion.class.getResourceAsStream("sources.sha256"))) {
      return new String(in.readNBytes(12), US_ASCII);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
