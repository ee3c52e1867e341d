package io.junction.service.gate;

import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.engine.QueryEngine;
import io.junction.sql.facts.Name;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Gives the refusal of a name the position at which the statement first has that.
 *
 * @param sql null if the text is not the caller's
 */
record NamePositions(QueryEngine engine, @Nullable String sql) {
  private static final Set<ErrorCode> OF_A_NAME =
      Set.of(
          ErrorCode.UNRESOLVED_TABLE,
          ErrorCode.NOT_FOUND,
          ErrorCode.NOT_READABLE,
          ErrorCode.NOT_AUTHORIZED,
          ErrorCode.WRITE_NOT_ENABLED);

  <T> T get(Name name, Supplier<T> check) {
    try {
      return check.get();
    } catch (JunctionException e) {
      throw located(name, e);
    }
  }

  void run(Name name, Runnable check) {
    try {
      check.run();
    } catch (JunctionException e) {
      throw located(name, e);
    }
  }

  /** A view's text is checked inside its name's check, whose position therefore wins. */
  private JunctionException located(Name name, JunctionException refusal) {
    return sql != null && OF_A_NAME.contains(refusal.code())
        ? refusal.at(engine.positionOf(sql, name).orElse(null))
        : refusal;
  }
}
