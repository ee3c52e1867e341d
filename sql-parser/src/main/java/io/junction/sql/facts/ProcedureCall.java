package io.junction.sql.facts;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A CALL.
 *
 * @param catalog the one that the procedure's name starts with
 * @param arguments by the names of their parameters. Those that are NULL are left out
 */
public record ProcedureCall(
    Procedure procedure, @Nullable String catalog, Map<String, Argument> arguments) {
  /** Where an argument's value comes from. */
  public sealed interface Argument {}

  /** A string, a whole number or a boolean. */
  public record Constant(String text) implements Argument {}

  /** A {@code :name} marker. */
  public record NamedMarker(String name) implements Argument {}

  /** A {@code ?} marker, counted from 0. */
  public record PositionalMarker(int index) implements Argument {}
}
