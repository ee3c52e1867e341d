package io.junction.sql.engine;

import static java.util.Objects.requireNonNull;

import io.junction.sql.facts.Argument;
import io.junction.sql.facts.Template;
import java.math.BigDecimal;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.unsafe.types.UTF8String;

/** Binds parameters as Spark does: it pastes each value into the text as a literal. */
final class PastedArguments {
  private static final int SHORT_VALUE = 16;

  /** There are few: a parameter's type does not nest. */
  private static final Map<String, DataType> TYPES = new ConcurrentHashMap<>();

  private PastedArguments() {}

  /** About how long the text will be. One long value may have thousands of markers. */
  static long length(Template template, Map<String, Argument> arguments) {
    long length = template.pieces().stream().mapToLong(String::length).sum();
    for (String name : template.names()) {
      Object value = requireNonNull(arguments.get(name)).value();
      length +=
          value instanceof String text
              ? text.length()
              : value instanceof byte[] bytes ? 2L * bytes.length : SHORT_VALUE;
    }
    return length;
  }

  static String paste(Template template, Map<String, Argument> arguments) {
    return template.fill(name -> sql(requireNonNull(arguments.get(name))));
  }

  static String sql(Argument argument) {
    Object value = argument.value();
    if (value instanceof String text) {
      value = UTF8String.fromString(text);
    } else if (value instanceof BigDecimal number) {
      value = Decimal.apply(number.toPlainString());
    }
    DataType type =
        TYPES.computeIfAbsent(argument.type(), name -> DataType.fromJson('"' + name + '"'));
    return new Literal(value, type).sql();
  }
}
