package io.junction.sql.facts;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Future;

/** The one interface that crosses from the caller's class loader into the parser's. */
public interface FactReader extends AutoCloseable {
  /** The name that a {@link Template} gives to the {@code ?} at this index, counted from 0. */
  static String positionalName(int index) {
    return "p" + (index + 1);
  }

  Reading read(String sql);

  Script split(String sql);

  boolean beginsScript(String sql);

  Optional<SessionCommand> sessionCommand(String sql);

  List<String> comments(String sql);

  /** Starts loading what {@link #evaluate} needs, unless that has begun. */
  Future<?> warmUpEvaluation();

  Evaluation evaluate(
      Template statement, Map<String, Argument> arguments, TableColumns table, String user);

  /** The literals that Spark pastes into a text for these values, by their names. */
  Map<String, String> literals(Map<String, Argument> arguments);

  String sparkVersion();

  @Override
  void close();
}
