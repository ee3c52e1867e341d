package io.junction.spark.filter;

import java.util.List;
import java.util.Optional;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.spark.SparkSchemaUtil;
import org.apache.iceberg.types.Types;
import org.apache.spark.sql.connector.expressions.Expression;
import org.apache.spark.sql.connector.expressions.Literal;
import org.apache.spark.sql.connector.expressions.NamedReference;
import org.apache.spark.sql.connector.expressions.filter.Not;
import org.apache.spark.sql.connector.expressions.filter.Predicate;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.unsafe.types.UTF8String;

/**
 * A column on which Iceberg may filter. This class is for the types that Iceberg orders as Spark
 * does, under every partition transform. Its subclasses widen the filters on the other types.
 */
class Column {
  final Expression term;
  final DataType type;
  private final boolean nested;

  Column(NamedReference reference, Types.NestedField field) {
    this(reference, SparkSchemaUtil.convert(field.type()), reference.fieldNames().length > 1);
  }

  Column(Expression term, DataType type, boolean nested) {
    this.term = term;
    this.type = type;
    this.nested = nested;
  }

  /** The allow-list of types. UUIDs, for one, are text to Spark and signed numbers to Iceberg. */
  static Optional<Column> find(Table table, Schema schema, NamedReference reference) {
    Types.NestedField field = schema.findField(String.join(".", reference.fieldNames()));
    if (field == null) {
      return Optional.empty();
    }
    return switch (field.type().typeId()) {
      case BOOLEAN, DATE, DECIMAL, STRING, BINARY -> Optional.of(new Column(reference, field));
      case FIXED -> Optional.of(fixed(reference, field));
      case INTEGER, LONG -> Optional.of(new IntegerColumn(reference, field, table));
      case FLOAT, DOUBLE -> Optional.of(new FloatColumn(reference, field));
      case TIMESTAMP -> Optional.of(new TimestampColumn(reference, field, table));
      default -> Optional.empty();
    };
  }

  /** Iceberg rejects a constant of another length. */
  private static Column fixed(NamedReference reference, Types.NestedField field) {
    int length = ((Types.FixedType) field.type()).length();
    return new Column(reference, field) {
      @Override
      boolean accepts(Literal<?> literal) {
        return super.accepts(literal)
            && !(literal.value() instanceof byte[] bytes && bytes.length != length);
      }
    };
  }

  /** The names of the transforms by which any of the table's specs partitions on a field. */
  static List<String> transforms(Table table, Types.NestedField field) {
    return table.specs().values().stream()
        .flatMap(spec -> spec.getFieldsBySourceId(field.fieldId()).stream())
        .map(partitionField -> partitionField.transform().toString())
        .distinct()
        .toList();
  }

  /** Whether Iceberg takes the constant for the value that it is to Spark. */
  boolean accepts(Literal<?> literal) {
    Object value = literal.value();
    return type.equals(literal.dataType())
        && !(value instanceof UTF8String text && !text.isValid())
        && !(value instanceof Decimal number
            && number.toJavaBigDecimal().scale() != ((DecimalType) type).scale());
  }

  final boolean isNested() {
    return nested;
  }

  Predicate isNull() {
    return Predicates.of("IS_NULL", term, type, List.of());
  }

  Predicate notNull() {
    return Predicates.of("IS_NOT_NULL", term, type, List.of());
  }

  Predicate in(List<Object> values) {
    return Predicates.of(values.size() == 1 ? "=" : "IN", term, type, values);
  }

  Predicate notIn(List<Object> values) {
    return values.size() == 1
        ? Predicates.of("<>", term, type, values)
        : new Not(Predicates.of("IN", term, type, values));
  }

  Predicate compare(Comparison comparison, Object value) {
    return Predicates.of(comparison.operator, term, type, List.of(value));
  }
}
