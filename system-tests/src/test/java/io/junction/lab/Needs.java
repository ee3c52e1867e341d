package io.junction.lab;

import java.lang.annotation.ElementType;
import java.lang.annotation.Inherited;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import java.util.List;
import org.junit.jupiter.api.extension.ConditionEvaluationResult;
import org.junit.jupiter.api.extension.ExecutionCondition;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.platform.commons.support.AnnotationSupport;

/** Skips a test, with the reason, on a machine without these {@link Tools}. In CI it fails. */
@Inherited
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.TYPE, ElementType.METHOD})
@ExtendWith(Needs.Check.class)
public @interface Needs {
  String[] value();

  /** Looks for the programs. */
  final class Check implements ExecutionCondition {
    @Override
    public ConditionEvaluationResult evaluateExecutionCondition(ExtensionContext context) {
      return verdict(
          context.getDisplayName(),
          AnnotationSupport.findAnnotation(context.getElement(), Needs.class)
              .map(needs -> List.of(needs.value()))
              .orElse(List.of()),
          Boolean.parseBoolean(System.getenv("CI")));
    }

    static ConditionEvaluationResult verdict(String test, List<String> programs, boolean inCi) {
      for (String program : programs) {
        if (Tools.find(program).isEmpty()) {
          if (inCi) {
            throw new IllegalStateException(Tools.missing(program) + " CI skips no test.");
          }
          // Maven prints only the number of skipped tests.
          System.err.println("SKIPPED " + test + ": " + Tools.missing(program));
          return ConditionEvaluationResult.disabled(Tools.missing(program));
        }
      }
      return ConditionEvaluationResult.enabled("Its programs are installed.");
    }
  }
}
