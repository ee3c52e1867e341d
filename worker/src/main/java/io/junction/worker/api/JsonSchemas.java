package io.junction.worker.api;

import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.junction.contract.Json;
import io.junction.contract.Parameters;
import io.junction.contract.RowCap;
import java.lang.invoke.MethodType;
import java.lang.reflect.AnnotatedParameterizedType;
import java.lang.reflect.AnnotatedType;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Derives JSON Schemas from the contract's records, so that the two cannot differ. */
final class JsonSchemas {
  private static final String PARAMETER =
      """
      {"anyOf": [{"type": ["string", "number", "boolean", "null"]},
        {"type": "object", "required": ["type", "value"],
         "properties": {"type": {"type": "string"}, "value": {"type": ["string", "number", "boolean", "null"]}}}]}
      """;

  /** The types whose JSON is not an object of their components. */
  private static final Map<Class<?>, String> PLAIN =
      Map.ofEntries(
          Map.entry(String.class, "{\"type\": \"string\"}"),
          Map.entry(Boolean.class, "{\"type\": \"boolean\"}"),
          Map.entry(Integer.class, "{\"type\": \"integer\", \"format\": \"int32\"}"),
          Map.entry(Long.class, "{\"type\": \"integer\", \"format\": \"int64\"}"),
          Map.entry(Double.class, "{\"type\": \"number\"}"),
          Map.entry(UUID.class, "{\"type\": \"string\", \"format\": \"uuid\"}"),
          Map.entry(Instant.class, "{\"type\": \"string\", \"format\": \"date-time\"}"),
          Map.entry(JsonNode.class, "{}"),
          Map.entry(RowCap.class, "{\"type\": \"integer\", \"format\": \"int64\", \"minimum\": 0}"),
          Map.entry(
              Parameters.class,
              "{\"anyOf\": [{\"type\": \"object\", \"additionalProperties\": %s}, {\"type\": \"array\", \"items\": %s}]}"
                  .formatted(PARAMETER, PARAMETER)));

  private final ObjectNode named = object();

  /** The schemas that those returned so far refer to. */
  ObjectNode named() {
    return named;
  }

  ObjectNode of(Class<?> type) {
    String plain = PLAIN.get(MethodType.methodType(type).wrap().returnType());
    if (plain != null) {
      return Json.read(plain, ObjectNode.class);
    }
    String name = nameOf(type);
    if (!named.has(name)) {
      define(type, named.putObject(name));
    }
    return object().put("$ref", "#/components/schemas/" + name);
  }

  /** Whether a record, whose schema has been asked for, has a field that may not be left out. */
  boolean requiresAField(Class<?> record) {
    return named.path(nameOf(record)).has("required");
  }

  private static String nameOf(Class<?> type) {
    Class<?> outer = type.getEnclosingClass();
    return (outer == null ? "" : outer.getSimpleName()) + type.getSimpleName();
  }

  private void define(Class<?> type, ObjectNode schema) {
    if (type.isEnum()) {
      schema.put("type", "string").set("enum", Json.mapper().valueToTree(type.getEnumConstants()));
      return;
    } else if (!type.isRecord()) {
      throw new IllegalArgumentException(type + " has no schema");
    }
    ObjectNode properties = schema.put("type", "object").putObject("properties");
    for (RecordComponent component : type.getRecordComponents()) {
      String field =
          new PropertyNamingStrategies.SnakeCaseStrategy().translate(component.getName());
      JsonFormat format = component.getAccessor().getAnnotation(JsonFormat.class);
      ObjectNode value =
          format != null && format.shape() == JsonFormat.Shape.STRING
              ? of(String.class).put("pattern", "^-?[0-9]+$")
              : of(component.getAnnotatedType());
      if (component.getAnnotatedType().isAnnotationPresent(Nullable.class)) {
        properties.putObject(field).putArray("anyOf").add(value).addObject().put("type", "null");
      } else {
        properties.set(field, value);
        schema.withArrayProperty("required").add(field);
      }
    }
  }

  private ObjectNode of(AnnotatedType type) {
    if (type.getType() instanceof Class<?> simple) {
      return of(simple);
    } else if (type instanceof AnnotatedParameterizedType generic
        && ((ParameterizedType) generic.getType()).getRawType().equals(List.class)) {
      return object()
          .put("type", "array")
          .set("items", of(generic.getAnnotatedActualTypeArguments()[0]));
    }
    throw new IllegalArgumentException(type + " has no schema");
  }

  private static ObjectNode object() {
    return Json.mapper().createObjectNode();
  }
}
