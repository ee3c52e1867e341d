package io.junction.deployment;

import io.junction.local.Build;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.stream.Stream;

/** What a user takes away from a build, made ready in a directory outside the checkout. */
public final class Shipped {
  private Shipped() {}

  /** Unpacks the archive, and returns its root. */
  static Path archive(Path directory) throws IOException {
    if (System.getProperty("quick") != null) {
      // A quick build leaves the archive out.
      Command.run(directory, Map.of(), Build.root().resolve("deploy/pack"));
    }
    String name = "junction-" + version();
    Command.run(
        directory, Map.of(), "tar", "-xf", Build.root().resolve("worker/target/" + name + ".tar"));
    return directory.resolve(name);
  }

  /** Builds a copy of the example with Maven, and returns its jar. */
  static Path example(Path directory) {
    try {
      Path project = directory.resolve("example");
      Command.run(directory, Map.of(), "cp", "-R", Build.root().resolve("examples/java"), project);
      Command.run(
          project,
          Map.of("MAVEN_OPTS", Program.SHORT_LIVED),
          "mvn",
          "-B",
          "-q",
          "-Dmaven.repo.local=" + repositoryWithStarter(directory.resolve("repository")),
          "package");
      return project.resolve("target/deposits.jar");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Removes the links into the user's repository, so that no clean-up has to pass them. */
  static void unlink(Path directory) throws IOException {
    try (Stream<Path> files = Files.walk(directory)) {
      for (Path link : files.filter(Files::isSymbolicLink).toList()) {
        Files.delete(link);
      }
    }
  }

  /**
   * A Maven repository that holds what {@code mvn install -pl starter -am} would install, and links
   * to the user's own for all other groups. So nothing of Junction's is written there.
   */
  private static Path repositoryWithStarter(Path repository) throws IOException {
    Path own = Path.of(System.getProperty("localRepository"));
    linkAllBut("io", own, repository);
    linkAllBut("junction", own.resolve("io"), repository.resolve("io"));
    for (String module : List.of("", "api", "temporal-config", "workflows", "starter")) {
      String artifact = module.isEmpty() ? "junction" : "junction-" + module;
      String name = artifact + "-" + version();
      Path source = Build.root().resolve(module);
      Path target =
          Files.createDirectories(repository.resolve("io/junction/" + artifact + "/" + version()));
      Files.copy(source.resolve("pom.xml"), target.resolve(name + ".pom"));
      if (!module.isEmpty()) {
        Files.copy(source.resolve("target/" + name + ".jar"), target.resolve(name + ".jar"));
      }
    }
    return repository;
  }

  private static void linkAllBut(String name, Path from, Path to) throws IOException {
    Files.createDirectories(to);
    try (Stream<Path> groups = Files.list(from)) {
      for (Path group : groups.filter(each -> !each.endsWith(name)).toList()) {
        Files.createSymbolicLink(to.resolve(group.getFileName()), group);
      }
    }
  }

  public static String version() throws IOException {
    Properties artifact = new Properties();
    try (InputStream in =
        Files.newInputStream(Build.root().resolve("worker/target/maven-archiver/pom.properties"))) {
      artifact.load(in);
    }
    return artifact.getProperty("version");
  }
}
