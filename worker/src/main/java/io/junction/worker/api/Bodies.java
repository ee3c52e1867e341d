package io.junction.worker.api;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.MapperFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.fasterxml.jackson.databind.cfg.CoercionAction;
import com.fasterxml.jackson.databind.cfg.CoercionInputShape;
import com.fasterxml.jackson.databind.exc.UnrecognizedPropertyException;
import com.fasterxml.jackson.databind.type.LogicalType;
import io.junction.contract.ErrorCode;
import io.junction.contract.Json;
import io.junction.contract.JunctionException;
import io.junction.contract.Text;
import java.io.IOException;
import java.lang.reflect.RecordComponent;
import java.util.List;
import java.util.Objects;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Reads request bodies strictly: an unknown, repeated, missing or mistyped field is named. */
final class Bodies {
  private static final ObjectMapper STRICT = strict();

  private Bodies() {}

  /** Every component of the record that is not marked nullable is required. */
  static <T extends Record> T read(byte[] body, Class<T> type) {
    try {
      T value = STRICT.readValue(body.length == 0 ? "{}".getBytes(UTF_8) : body, type);
      if (value == null) {
        throw JunctionException.invalid("The body must be a JSON object.");
      }
      requireFields(value);
      return value;
    } catch (UnrecognizedPropertyException e) {
      throw JunctionException.invalid(
          "Unknown field \"%s\". The fields are %s."
              .formatted(
                  Text.shorten(e.getPropertyName(), 100),
                  new TreeSet<>(e.getKnownPropertyIds().stream().map(String::valueOf).toList())));
    } catch (JsonProcessingException e) {
      throw e.getCause() instanceof JunctionException own
          ? own
          : JunctionException.invalid(describe(e));
    } catch (IOException e) {
      throw new JunctionException(ErrorCode.INVALID_REQUEST, "The body is not JSON in UTF-8.", e);
    }
  }

  /** For a route without a body, which takes these parameters in its URL. */
  static void requireEmpty(byte[] body, List<String> parameters) {
    if (!new String(body, UTF_8).matches("\\s*+(\\{\\s*+}|null)?\\s*+")) {
      throw JunctionException.invalid(
          "This route takes no body."
              + (parameters.isEmpty() ? "" : " Its parameters go in the URL: " + parameters + "."));
    }
  }

  private static String describe(JsonProcessingException e) {
    if (e instanceof JsonMappingException mapping
        && !(e.getCause() instanceof JsonParseException)) {
      String field =
          mapping.getPath().stream()
              .map(JsonMappingException.Reference::getFieldName)
              .filter(Objects::nonNull)
              .collect(joining("."));
      return field.isEmpty()
          ? "The body must be one JSON object."
          : "\"" + Text.shorten(field, 100) + "\" has a value of the wrong type or range.";
    }
    JsonLocation at = e.getLocation();
    return "The body is not valid JSON"
        + (at == null ? "" : " at line " + at.getLineNr() + ", column " + at.getColumnNr())
        + ": "
        + Text.shorten(e.getOriginalMessage(), 120);
  }

  private static void requireFields(Record value) {
    for (RecordComponent component : value.getClass().getRecordComponents()) {
      Object field = valueOf(component, value);
      boolean holdsNull = field instanceof List<?> list && list.stream().anyMatch(Objects::isNull);
      if (holdsNull || (field == null && isRequired(component))) {
        throw JunctionException.invalid("\"" + name(component) + "\" is missing a value.");
      } else if (field instanceof List<?> list) {
        list.stream()
            .filter(Record.class::isInstance)
            .forEach(item -> requireFields((Record) item));
      }
    }
  }

  static boolean isRequired(RecordComponent component) {
    return !component.getAnnotatedType().isAnnotationPresent(Nullable.class);
  }

  static String name(RecordComponent component) {
    return new PropertyNamingStrategies.SnakeCaseStrategy().translate(component.getName());
  }

  private static @Nullable Object valueOf(RecordComponent component, Record value) {
    try {
      return component.getAccessor().invoke(value);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError(e.getMessage(), e);
    }
  }

  private static ObjectMapper strict() {
    ObjectMapper mapper =
        Json.mapper()
            .copy()
            .enable(
                DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES,
                DeserializationFeature.FAIL_ON_TRAILING_TOKENS,
                DeserializationFeature.FAIL_ON_NUMBERS_FOR_ENUMS)
            .enable(JsonParser.Feature.STRICT_DUPLICATE_DETECTION)
            .disable(DeserializationFeature.ACCEPT_FLOAT_AS_INT);
    for (CoercionInputShape shape :
        List.of(CoercionInputShape.Integer, CoercionInputShape.Float, CoercionInputShape.Boolean)) {
      mapper.coercionConfigFor(LogicalType.Textual).setCoercion(shape, CoercionAction.Fail);
    }
    mapper
        .coercionConfigFor(LogicalType.Boolean)
        .setCoercion(CoercionInputShape.Integer, CoercionAction.Fail);
    // "true" and "5" are read, but neither "" nor "null" may count as a field that is left out.
    mapper.setConfig(
        mapper.getDeserializationConfig().without(MapperFeature.ALLOW_COERCION_OF_SCALARS));
    mapper
        .coercionConfigDefaults()
        .setCoercion(CoercionInputShape.EmptyString, CoercionAction.Fail);
    for (LogicalType scalar : List.of(LogicalType.Boolean, LogicalType.Integer)) {
      mapper
          .coercionConfigFor(scalar)
          .setCoercion(CoercionInputShape.String, CoercionAction.TryConvert);
    }
    return mapper;
  }
}
