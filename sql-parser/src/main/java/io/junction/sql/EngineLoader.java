package io.junction.sql;

import io.junction.sql.facts.Facts;
import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * Loads the engine's jars apart from the application's, whose Spark Connect client and Iceberg have
 * classes of the same names. Only the package of {@link Facts} is shared.
 */
final class EngineLoader extends URLClassLoader {
  private static final String SHARED = Facts.class.getPackageName() + ".";

  static {
    registerAsParallelCapable();
  }

  EngineLoader(String classPath) {
    super("sql-parser", urls(classPath), getPlatformClassLoader());
  }

  @Override
  protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
    return name.startsWith(SHARED)
        ? Class.forName(name, false, Facts.class.getClassLoader())
        : super.loadClass(name, resolve);
  }

  private static URL[] urls(String classPath) {
    List<URL> urls = new ArrayList<>();
    for (String entry : classPath.strip().split(File.pathSeparator, -1)) {
      if (entry.isEmpty()) {
        continue;
      }
      try {
        for (Path path : expand(entry)) {
          urls.add(path.toRealPath().toUri().toURL());
        }
      } catch (IOException e) {
        throw new IllegalArgumentException(
            "The engine's class path names " + entry + ", which cannot be read.", e);
      }
    }
    // Last, so that the engine's classes win even if this module is packed with the client.
    urls.add(EngineLoader.class.getProtectionDomain().getCodeSource().getLocation());
    return urls.toArray(URL[]::new);
  }

  private static List<Path> expand(String entry) throws IOException {
    if (!entry.endsWith("*")) {
      return List.of(Path.of(entry));
    }
    try (Stream<Path> files = Files.list(Path.of(entry.substring(0, entry.length() - 1)))) {
      return files.filter(file -> file.toString().endsWith(".jar")).sorted().toList();
    }
  }
}
