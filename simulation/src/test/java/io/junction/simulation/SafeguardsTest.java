package io.junction.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Path;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Compiles Junction without one safeguard at a time, and requires that the simulation notices.
 * {@code -Djunction.safeguards} takes a pattern of the names to try.
 */
class SafeguardsTest {
  private static final int MAX_RUNS = 2_000;

  /** Loads Junction's classes anew, and those in a directory in place of the usual ones. */
  private static final class Altered extends ClassLoader {
    private final Path directory;

    Altered(Path directory) {
      super(SafeguardsTest.class.getClassLoader());
      this.directory = directory;
    }

    @Override
    protected synchronized Class<?> loadClass(String name, boolean resolve)
        throws ClassNotFoundException {
      if (!name.startsWith("io.junction.") || name.startsWith("io.junction.contract.")) {
        return super.loadClass(name, resolve);
      }
      Class<?> loaded = findLoadedClass(name);
      return loaded != null ? loaded : findClass(name);
    }

    @Override
    protected Class<?> findClass(String name) throws ClassNotFoundException {
      String file = name.replace('.', '/') + ".class";
      Path altered = directory.resolve(file);
      try (InputStream in =
          Files.exists(altered)
              ? Files.newInputStream(altered)
              : getParent().getResourceAsStream(file)) {
        if (in == null) {
          throw new ClassNotFoundException(name);
        }
        byte[] bytes = in.readAllBytes();
        return defineClass(name, bytes, 0, bytes.length);
      } catch (IOException e) {
        throw new ClassNotFoundException(name, e);
      }
    }
  }

  @ParameterizedTest
  @EnumSource
  void aPromiseBreaksWithout(Safeguard safeguard, @TempDir Path directory) throws Exception {
    assumeTrue(safeguard.name().matches(System.getProperty("junction.safeguards", ".*")));
    String source = safeguard.removeInto(directory).toString();
    assertThat(
            ToolProvider.getSystemJavaCompiler()
                .run(null, null, null, "-proc:none", "-nowarn", "-d", directory.toString(), source))
        .isZero();
    Method run =
        new Altered(directory)
            .loadClass(Simulation.class.getName())
            .getDeclaredMethod("run", long.class);
    run.setAccessible(true);

    InvocationTargetException failure =
        catchThrowableOfType(
            InvocationTargetException.class,
            () -> {
              for (long seed = 0; seed < MAX_RUNS; seed++) {
                run.invoke(null, safeguard.firstSeed() + seed);
              }
            });

    assertThat(failure).as("a failure in %d runs", MAX_RUNS).isNotNull();
    Throwable report = failure.getCause();
    System.out.println(
        safeguard + ": " + report.getMessage().split(": (Operation|Write|Dataset)\\[", -1)[0]);
    assertThat(report.getCause().getClass().getName())
        .as("%s", report)
        .isEqualTo(Violation.class.getName());
  }
}
