package io.junction.sql.engine;

import io.junction.sql.facts.Verb;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiFunction;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;

/** The admitted commands by exact class, each with the function that reads it. */
final class Commands {
  private final Map<Class<?>, BiFunction<LogicalPlan, StatementReader, Verb>> readers =
      new HashMap<>();

  <T extends LogicalPlan> void add(Class<T> command, BiFunction<T, StatementReader, Verb> read) {
    readers.put(command, (plan, reader) -> read.apply(command.cast(plan), reader));
  }

  boolean has(Class<?> command) {
    return readers.containsKey(command);
  }

  Verb read(LogicalPlan command, StatementReader reader) {
    return Objects.requireNonNull(readers.get(command.getClass())).apply(command, reader);
  }
}
