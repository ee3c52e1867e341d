package io.junction.lab;

import io.junction.local.Build;
import io.junction.local.DataDirectory;
import java.io.IOException;
import java.lang.reflect.Field;
import java.nio.file.Path;
import java.util.Locale;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionConfigurationException;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolutionException;
import org.junit.jupiter.api.extension.ParameterResolver;
import org.junit.platform.commons.support.HierarchyTraversalMode;
import org.junit.platform.commons.support.ReflectionSupport;

/** Gives all system tests one lab, in {@code target/lab}, and heals it after each test. */
final class SharedLab
    implements BeforeAllCallback, BeforeEachCallback, AfterEachCallback, ParameterResolver {

  private static final ExtensionContext.Namespace STORE =
      ExtensionContext.Namespace.create(SharedLab.class);

  @Override
  public void beforeAll(ExtensionContext context) throws InterruptedException {
    Lab lab = lab(context);
    if (!context.getRequiredTestClass().isAnnotationPresent(SideBySide.class)) {
      Unfinished.awaitEndOf(other -> other.isAnnotationPresent(SideBySide.class));
      lab.use(setup(context));
      return;
    }
    Setup first =
        context
            .getRoot()
            .getStore(STORE)
            .getOrComputeIfAbsent(
                SideBySide.class,
                key -> {
                  lab.use(setup(context));
                  return lab.setup();
                },
                Setup.class);
    if (!first.equals(setup(context))) {
      throw new ExtensionConfigurationException("All @SideBySide classes must have one setup.");
    }
  }

  @Override
  public void beforeEach(ExtensionContext context) throws IllegalAccessException {
    Lab lab = lab(context);

    context.getStore(STORE).put(LogMarks.class, LogMarks.now(lab));
    for (Object test : context.getRequiredTestInstances().getAllInstances()) {
      for (Field field :
          ReflectionSupport.findFields(
              test.getClass(),
              each -> each.getType() == Lake.class,
              HierarchyTraversalMode.TOP_DOWN)) {
        field.setAccessible(true);
        field.set(test, lake(context));
      }
    }
  }

  @Override
  public void afterEach(ExtensionContext context) throws IOException {
    // A test that timed out leaves its thread interrupted.
    boolean interrupted = Thread.interrupted();
    LogMarks marks = context.getStore(STORE).get(LogMarks.class, LogMarks.class);
    if (marks != null && (interrupted || context.getExecutionException().isPresent())) {
      marks.printWhatFollowed(context.getDisplayName());
    }
    if (context.getRequiredTestClass().isAnnotationPresent(Alone.class)) {
      // The lake is closed with the test's store, after this and thus on a working stack.
      lab(context).use(setup(context));
    }
  }

  @Override
  public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
    Class<?> type = parameter.getParameter().getType();
    return type == Lake.class || type == Lab.class;
  }

  @Override
  public Object resolveParameter(ParameterContext parameter, ExtensionContext context) {
    if (parameter.getParameter().getType() == Lab.class) {
      return lab(context);
    }
    if (context.getTestMethod().isEmpty()) {
      throw new ParameterResolutionException(
          "A Lake belongs to one test. For a whole class, take a Lab and call newLake.");
    }
    return lake(context);
  }

  private static Lake lake(ExtensionContext context) {
    String label =
        context
            .getRequiredTestClass()
            .getSimpleName()
            .toLowerCase(Locale.ROOT)
            .replaceAll("[^a-z0-9]", "");
    return context
        .getStore(STORE)
        .getOrComputeIfAbsent(Lake.class, key -> lab(context).newLake(label), Lake.class);
  }

  private static Lab lab(ExtensionContext context) {
    return context
        .getRoot()
        .getStore(STORE)
        .getOrComputeIfAbsent(Lab.class, key -> open(), Lab.class);
  }

  private static Lab open() {
    Path directory = Build.root().resolve("system-tests/target/lab");
    // Opening it first fails if another run is using it.
    DataDirectory.open(directory).close();
    DataDirectory.deleteTree(directory);
    return new Lab(directory);
  }

  private static Setup setup(ExtensionContext context) {
    return BySetup.setupOf(context.getRequiredTestClass()).orElseThrow();
  }
}
