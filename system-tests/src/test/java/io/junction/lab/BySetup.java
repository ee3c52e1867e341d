package io.junction.lab;

import java.util.Comparator;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.junit.jupiter.api.ClassDescriptor;
import org.junit.jupiter.api.ClassOrderer;
import org.junit.jupiter.api.ClassOrdererContext;
import org.junit.jupiter.api.Order;
import org.junit.platform.commons.support.AnnotationSupport;

/** Runs classes with equal worker settings one after another, so that workers seldom restart. */
public final class BySetup implements ClassOrderer {
  /** {@code -Djunction.rest-upstream} runs every test against the reference REST server. */
  private static final boolean ALWAYS_REST = Boolean.getBoolean("junction.rest-upstream");

  /** The usual setup, then the fault tests' two workers, then those with settings. */
  private static final Comparator<Setup> ORDER =
      Comparator.comparing((Setup setup) -> setup.workers() == 0)
          .thenComparing(setup -> new TreeMap<>(setup.settings()).toString().replace("{}", ""))
          .thenComparing(Setup::restUpstream)
          .thenComparingInt(Setup::workers);

  /** Classes without the annotation come first: they bring stacks of their own, and take long. */
  @Override
  public void orderClasses(ClassOrdererContext context) {
    Comparator<ClassDescriptor> bySetup =
        Comparator.comparing(
            descriptor -> setupOf(descriptor.getTestClass()).orElse(null),
            Comparator.nullsFirst(ORDER));
    context
        .getClassDescriptors()
        .sort(
            bySetup
                .thenComparing(BySetup::rank)
                .thenComparing(each -> each.getTestClass().getName()));
  }

  /** What a class, or the class around a nested one, asks for. */
  static Optional<Setup> setupOf(Class<?> testClass) {
    return AnnotationSupport.findAnnotation(testClass, SystemTest.class)
        .map(BySetup::setup)
        .or(
            () ->
                Optional.<Class<?>>ofNullable(testClass.getEnclosingClass())
                    .flatMap(BySetup::setupOf));
  }

  /** Whether the class is among those that come first on the shared stack. */
  static boolean isUsual(Class<?> testClass) {
    return setupOf(testClass)
        .filter(setup -> setup.workers() == 1 && setup.settings().isEmpty())
        .isPresent();
  }

  private static Setup setup(SystemTest wanted) {
    Setup setup = new Setup(wanted.workers(), wanted.restUpstream() || ALWAYS_REST, Map.of());
    for (String setting : wanted.settings()) {
      String[] parts = setting.split("=", 2);
      if (parts.length != 2) {
        throw new IllegalArgumentException("A setting is JUNCTION_NAME=value, not " + setting);
      }
      setup = setup.with(parts[0], parts[1]);
    }
    return setup;
  }

  private static int rank(ClassDescriptor descriptor) {
    return descriptor.findAnnotation(Order.class).map(Order::value).orElse(Order.DEFAULT);
  }
}
