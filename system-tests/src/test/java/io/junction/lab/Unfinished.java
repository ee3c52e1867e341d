package io.junction.lab;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.support.descriptor.ClassSource;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.TestPlan;

/** Knows which test classes have yet to end. */
public final class Unfinished implements TestExecutionListener {
  private static final Map<TestIdentifier, Class<?>> CLASSES = new ConcurrentHashMap<>();

  /** It polls, since a wait that JUnit's pool can see would have it start another thread. */
  static void awaitEndOf(Predicate<Class<?>> kind) throws InterruptedException {
    while (CLASSES.values().stream().anyMatch(kind)) {
      Thread.sleep(100);
    }
  }

  @Override
  public void testPlanExecutionStarted(TestPlan plan) {
    for (TestIdentifier engine : plan.getRoots()) {
      for (TestIdentifier test : plan.getChildren(engine)) {
        if (test.getSource().orElse(null) instanceof ClassSource source) {
          CLASSES.put(test, source.getJavaClass());
        }
      }
    }
  }

  @Override
  public void executionSkipped(TestIdentifier test, String reason) {
    CLASSES.remove(test);
  }

  @Override
  public void executionFinished(TestIdentifier test, TestExecutionResult result) {
    CLASSES.remove(test);
  }
}
