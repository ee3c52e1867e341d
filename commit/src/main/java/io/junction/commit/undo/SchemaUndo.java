package io.junction.commit.undo;

import static java.util.stream.Collectors.toMap;

import io.junction.commit.SqlTypes;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.apache.iceberg.Schema;
import org.apache.iceberg.exceptions.ValidationException;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;

/** Takes one change of a table's columns back, field by field, and keeps the later ones. */
final class SchemaUndo {
  private SchemaUndo() {}

  /**
   * The present columns without the change from {@code before} to {@code after}.
   *
   * @throws ValidationException if a later change is in the way
   */
  static Schema of(Schema before, Schema after, Schema now) {
    List<NestedField> columns = fields(before.asStruct(), after.asStruct(), now.asStruct());
    Set<Integer> key =
        pick(
            "the key",
            before.identifierFieldIds(),
            after.identifierFieldIds(),
            now.identifierFieldIds());
    try {
      return new Schema(columns, key);
    } catch (IllegalArgumentException e) {
      throw new ValidationException(e, "%s", e.getMessage());
    }
  }

  /** The value from before the change, unless the change left it alone. */
  static <T> T pick(String what, T before, T after, T now) {
    if (Objects.equals(before, after) || Objects.equals(before, now)) {
      return now;
    }
    ValidationException.check(Objects.equals(after, now), "%s has been changed again", what);
    return before;
  }

  private static List<NestedField> fields(
      Type.NestedType before, Type.NestedType after, Type.NestedType now) {
    List<NestedField> fields = new ArrayList<>();
    for (NestedField is : now.fields()) {
      NestedField was = before.field(is.fieldId());
      NestedField became = after.field(is.fieldId());
      if (became == null) {
        fields.add(is);
      } else if (was != null) {
        fields.add(field(was, became, is));
      } else {
        ValidationException.check(is.equals(became), "%s has been changed since", name(is));
      }
    }
    reorder(fields, shared(before, after, now), shared(after, before, now));
    int place = 0;
    for (NestedField was : before.fields()) {
      NestedField became = after.field(was.fieldId());
      if (now.field(was.fieldId()) != null) {
        place = ids(fields).indexOf(was.fieldId()) + 1;
      } else if (became == null) {
        fields.add(place++, was);
      } else {
        ValidationException.check(was.equals(became), "%s has been dropped", name(became));
      }
    }
    Set<String> names = new HashSet<>();
    for (NestedField field : fields) {
      ValidationException.check(
          names.add(field.name().toLowerCase(Locale.ROOT)),
          "another column has taken the name of %s",
          name(field));
    }
    return fields;
  }

  /**
   * Puts the fields that were there all along into their old order, in the places that they have.
   */
  private static void reorder(List<NestedField> fields, List<Integer> before, List<Integer> after) {
    Map<Integer, NestedField> byId = fields.stream().collect(toMap(NestedField::fieldId, f -> f));
    List<Integer> now = ids(fields).stream().filter(before::contains).toList();
    Iterator<Integer> order = pick("the order of the columns", before, after, now).iterator();
    fields.replaceAll(f -> before.contains(f.fieldId()) ? byId.get(order.next()) : f);
  }

  private static NestedField field(NestedField was, NestedField became, NestedField is) {
    String what = name(is);
    return NestedField.from(is)
        .withName(pick(what, was.name(), became.name(), is.name()))
        .withDoc(pick(what, was.doc(), became.doc(), is.doc()))
        .isOptional(pick(what, was.isOptional(), became.isOptional(), is.isOptional()))
        .withWriteDefault(
            pick(
                what,
                was.writeDefaultLiteral(),
                became.writeDefaultLiteral(),
                is.writeDefaultLiteral()))
        .ofType(type(what, was.type(), became.type(), is.type()))
        .build();
  }

  private static Type type(String what, Type was, Type became, Type is) {
    if (!is.isNestedType() || was.typeId() != is.typeId() || became.typeId() != is.typeId()) {
      return pick(what, was, became, is);
    }
    List<NestedField> inner = fields(was.asNestedType(), became.asNestedType(), is.asNestedType());
    if (is.isStructType()) {
      return Types.StructType.of(inner);
    }
    NestedField first = inner.get(0);
    NestedField last = inner.get(inner.size() - 1);
    if (is.isListType()) {
      return last.isOptional()
          ? Types.ListType.ofOptional(last.fieldId(), last.type())
          : Types.ListType.ofRequired(last.fieldId(), last.type());
    }
    return last.isOptional()
        ? Types.MapType.ofOptional(first.fieldId(), last.fieldId(), first.type(), last.type())
        : Types.MapType.ofRequired(first.fieldId(), last.fieldId(), first.type(), last.type());
  }

  /** The ids of the first's fields that the others have too, in its order. */
  private static List<Integer> shared(
      Type.NestedType first, Type.NestedType second, Type.NestedType third) {
    return ids(first.fields()).stream()
        .filter(id -> second.field(id) != null && third.field(id) != null)
        .toList();
  }

  private static List<Integer> ids(List<NestedField> fields) {
    return fields.stream().map(NestedField::fieldId).toList();
  }

  private static String name(NestedField field) {
    return "the column " + SqlTypes.quote(field.name());
  }
}
