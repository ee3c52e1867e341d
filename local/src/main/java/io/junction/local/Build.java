package io.junction.local;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Properties;

/** What Maven built in the checkout that this class was loaded from. */
public final class Build {
  private Build() {}

  /** The root of the checkout. */
  public static Path root() {
    String classes = Build.class.getProtectionDomain().getCodeSource().getLocation().toString();
    // Both the jar and the classes directory are in local/target.
    return Path.of(URI.create(classes)).resolve("../../..").normalize();
  }

  /** A module's jar, followed by its dependencies. */
  public static String classPath(String module) throws IOException {
    Path dependencies = existing(module + "/target/runtime.classpath");
    return jar(module) + File.pathSeparator + Files.readString(dependencies).strip();
  }

  static Path jar(String module) throws IOException {
    Properties artifact = new Properties();
    try (InputStream in =
        Files.newInputStream(existing(module + "/target/maven-archiver/pom.properties"))) {
      artifact.load(in);
    }
    return existing(
        "%s/target/junction-%s-%s.jar".formatted(module, module, artifact.getProperty("version")));
  }

  /** The file that lists the jars of Spark and its Iceberg runtime. */
  static Path engineClassPathFile() {
    return existing("sql-parser/target/engine.classpath");
  }

  private static Path existing(String name) {
    Path file = root().resolve(name);
    if (Files.notExists(file)) {
      throw new StackException(
          file + " has not been built. Run `mvn package -DskipTests` in " + root() + ".");
    }
    return file;
  }
}
