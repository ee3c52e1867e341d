package io.junction.lab;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.api.parallel.ResourceLock;

/**
 * Marks a class that starts a stack of its own. Such classes run one at a time, once those with the
 * usual setup no longer keep the cores busy. The fault tests beside them mostly wait.
 */
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.TYPE)
@Execution(ExecutionMode.CONCURRENT)
@ResourceLock("a stack of its own")
@ExtendWith(OwnStack.AwaitSpareCores.class)
public @interface OwnStack {
  /** Runs before the class's own set-up, and outside its time limit. */
  final class AwaitSpareCores implements BeforeAllCallback {
    @Override
    public void beforeAll(ExtensionContext context) throws InterruptedException {
      Unfinished.awaitEndOf(BySetup::isUsual);
    }
  }
}
