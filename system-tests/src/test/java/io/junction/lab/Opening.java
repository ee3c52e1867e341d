package io.junction.lab;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.support.descriptor.ClassSource;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.TestPlan;

/** Knows which {@link SideBySide} classes still need the shared stack as it is. */
public final class Opening implements TestExecutionListener {
  private static final Set<TestIdentifier> UNFINISHED = ConcurrentHashMap.newKeySet();

  /** It polls, since a wait that JUnit's pool can see would have it start another thread. */
  static void awaitEnd() throws InterruptedException {
    while (!UNFINISHED.isEmpty()) {
      Thread.sleep(100);
    }
  }

  @Override
  public void testPlanExecutionStarted(TestPlan plan) {
    plan.getRoots().stream()
        .flatMap(engine -> plan.getChildren(engine).stream())
        .filter(Opening::runsSideBySide)
        .forEach(UNFINISHED::add);
  }

  @Override
  public void executionSkipped(TestIdentifier test, String reason) {
    UNFINISHED.remove(test);
  }

  @Override
  public void executionFinished(TestIdentifier test, TestExecutionResult result) {
    UNFINISHED.remove(test);
  }

  private static boolean runsSideBySide(TestIdentifier test) {
    return test.getSource().orElse(null) instanceof ClassSource source
        && source.getJavaClass().isAnnotationPresent(SideBySide.class);
  }
}
