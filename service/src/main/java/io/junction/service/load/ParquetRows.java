package io.junction.service.load;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.apache.iceberg.types.Types;
import org.apache.parquet.io.api.Converter;
import org.apache.parquet.io.api.GroupConverter;
import org.apache.parquet.io.api.RecordMaterializer;
import org.apache.parquet.schema.GroupType;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.ListLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.MapKeyValueTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.MapLogicalTypeAnnotation;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.Type;

/** Puts a Parquet file's values together as rows of JSON, and knows each field's type. */
final class ParquetRows extends RecordMaterializer<List<JsonNode>> {
  private static final JsonNodeFactory JSON = JsonNodeFactory.instance;

  /** What a group stands for. */
  private enum Role {
    STRUCT,
    /** It has one repeated field, which is its elements. */
    LIST,
    /** It is there so that an element can be NULL. */
    ELEMENT,
    MAP,
    ENTRY
  }

  /** How one field is read. */
  private record Field(Converter converter, org.apache.iceberg.types.Type type) {}

  private final ParquetBudget budget;
  private final Group root;
  private List<JsonNode> row = List.of();
  private int fieldCount;

  ParquetRows(MessageType schema, ParquetBudget budget) {
    this.budget = budget;
    root = new Group(schema, Role.STRUCT, 1, cells -> row = cells);
  }

  List<Types.NestedField> fields() {
    return root.fields;
  }

  @Override
  public List<JsonNode> getCurrentRecord() {
    return row;
  }

  @Override
  public GroupConverter getRootConverter() {
    return root;
  }

  /** Collects a value for each field: an array for one that is repeated. */
  private final class Group extends GroupConverter {
    private final GroupType type;
    private final Consumer<List<JsonNode>> done;
    private final List<Converter> converters = new ArrayList<>();
    private final List<Types.NestedField> fields = new ArrayList<>();
    private List<JsonNode> values = List.of();

    Group(GroupType type, Role role, int depth, Consumer<List<JsonNode>> done) {
      this.type = type;
      this.done = done;
      for (Type child : type.getFields()) {
        int position = converters.size();
        boolean repeated = child.isRepetition(Type.Repetition.REPEATED);
        Consumer<JsonNode> out =
            repeated
                ? value -> ((ArrayNode) values.get(position)).add(value)
                : value -> values.set(position, value);
        Field field = field(child, roleOf(child, type, role), depth, out);
        converters.add(field.converter());
        fields.add(
            NewColumns.field(
                child.getName(),
                repeated ? Types.ListType.ofOptional(0, field.type()) : field.type()));
      }
    }

    @Override
    public Converter getConverter(int position) {
      return converters.get(position);
    }

    @Override
    public void start() {
      budget.countFields(converters.size());
      values = new ArrayList<>(converters.size());
      for (Type child : type.getFields()) {
        values.add(
            child.isRepetition(Type.Repetition.REPEATED) ? JSON.arrayNode() : JSON.nullNode());
      }
    }

    @Override
    public void end() {
      done.accept(values);
    }
  }

  private Field field(Type type, Role role, int depth, Consumer<JsonNode> out) {
    fieldCount++;
    if (fieldCount > NewColumns.MAX_FIELDS || depth > NewColumns.MAX_DEPTH) {
      throw NewColumns.tooMany();
    } else if (type.isPrimitive()) {
      ParquetValues values = new ParquetValues(type.asPrimitiveType(), budget, out);
      return new Field(values, values.type());
    }
    GroupType group = type.asGroupType();
    if (!hasShape(group, role)) {
      throw ParquetValues.unsupported(type);
    }
    Group converter =
        new Group(group, role, depth + 1, values -> out.accept(json(group, role, values)));
    return new Field(converter, typeOf(role, converter.fields));
  }

  /** Older writers leave out the group around an element. Parquet's rules tell the two apart. */
  private static Role roleOf(Type type, GroupType parent, Role parentRole) {
    LogicalTypeAnnotation annotation = type.getLogicalTypeAnnotation();
    if (parentRole == Role.MAP) {
      return Role.ENTRY;
    } else if (annotation instanceof ListLogicalTypeAnnotation) {
      return Role.LIST;
    } else if (annotation instanceof MapLogicalTypeAnnotation
        || annotation instanceof MapKeyValueTypeAnnotation) {
      return Role.MAP;
    }
    boolean wrapper =
        parentRole == Role.LIST
            && !type.isPrimitive()
            && type.asGroupType().getFieldCount() == 1
            && !type.asGroupType().getType(0).isRepetition(Type.Repetition.REPEATED)
            && !type.getName().equals("array")
            && !type.getName().equals(parent.getName() + "_tuple");
    return wrapper ? Role.ELEMENT : Role.STRUCT;
  }

  private static boolean hasShape(GroupType group, Role role) {
    boolean oneRepeated =
        group.getFieldCount() == 1 && group.getType(0).isRepetition(Type.Repetition.REPEATED);
    return switch (role) {
      case STRUCT -> group.getFieldCount() > 0 && group.getLogicalTypeAnnotation() == null;
      case LIST -> oneRepeated;
      case ELEMENT -> true;
      case MAP -> oneRepeated && !group.getType(0).isPrimitive();
      case ENTRY -> group.getFieldCount() == 2;
    };
  }

  private static org.apache.iceberg.types.Type typeOf(Role role, List<Types.NestedField> fields) {
    return switch (role) {
      case STRUCT, ENTRY -> Types.StructType.of(fields);
      case LIST, ELEMENT -> fields.get(0).type();
      case MAP -> {
        List<Types.NestedField> entry =
            fields.get(0).type().asListType().elementType().asStructType().fields();
        yield Types.MapType.ofOptional(0, 0, entry.get(0).type(), entry.get(1).type());
      }
    };
  }

  /** A map is a list of keys and values, as in a query's result. */
  private static JsonNode json(GroupType group, Role role, List<JsonNode> values) {
    if (role != Role.STRUCT && role != Role.ENTRY) {
      return values.get(0);
    }
    ObjectNode object = JSON.objectNode();
    for (int i = 0; i < values.size(); i++) {
      String ofEntry = i == 0 ? "key" : "value";
      object.set(role == Role.ENTRY ? ofEntry : group.getFieldName(i), values.get(i));
    }
    return object;
  }
}
