package io.junction.worker.api;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.databind.JsonNode;
import io.junction.contract.Coded;
import io.junction.contract.Json;
import io.junction.contract.Parameters;
import io.junction.contract.Retention;
import io.junction.contract.RowCap;
import io.junction.contract.Toggle;
import io.swagger.v3.core.converter.AnnotatedType;
import io.swagger.v3.core.converter.ModelConverter;
import io.swagger.v3.core.converter.ModelConverterContext;
import io.swagger.v3.core.converter.ModelConverterContextImpl;
import io.swagger.v3.core.jackson.ModelResolver;
import io.swagger.v3.core.jackson.TypeNameResolver;
import io.swagger.v3.oas.models.Components;
import io.swagger.v3.oas.models.media.JsonSchema;
import io.swagger.v3.oas.models.media.Schema;
import java.lang.reflect.RecordComponent;
import java.math.BigDecimal;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Has swagger-core derive schemas from the contract's records, and adds what it cannot see. */
final class RecordSchemas extends ModelResolver {
  /** A nested type is named with its outer one, since several are called Column or Report. */
  private static final TypeNameResolver NAMES =
      new TypeNameResolver() {
        @Override
        protected String getNameOfClass(Class<?> type) {
          return nameOf(type);
        }
      };

  static {
    enumsAsRef = true;
  }

  private final ModelConverterContext defined = new ModelConverterContextImpl(this);
  private final Set<Class<?>> records = new HashSet<>();

  RecordSchemas() {
    super(Json.mapper().copy(), NAMES);
    setOpenapi31(true);
  }

  Schema<?> of(Class<?> type) {
    return defined.resolve(new AnnotatedType(type).resolveAsRef(true));
  }

  /** The schemas that those returned so far refer to. To be called once, last. */
  Components components() {
    Components components = new Components().schemas(defined.getDefinedModels());
    records.forEach(
        type -> refine(type, requireNonNull(components.getSchemas().get(nameOf(type)))));
    for (Schema<?> schema : components.getSchemas().values()) {
      if (schema.getEnum() != null) {
        schema.getEnum().removeIf(Coded.UNRECOGNIZED_CODE::equals);
      }
    }
    return components;
  }

  @Override
  public Schema<?> resolve(
      AnnotatedType annotated, ModelConverterContext context, Iterator<ModelConverter> next) {
    Class<?> type = objectMapper().constructType(annotated.getType()).getRawClass();
    if (type == JsonNode.class) {
      return new JsonSchema();
    } else if (type == Toggle.class) {
      return typed("boolean");
    } else if (type == RowCap.class || type == Retention.class) {
      return typed("integer").format("int64").minimum(BigDecimal.ZERO);
    } else if (type == Parameters.class) {
      Schema<?> scalar = typed("string", "number", "boolean", "null");
      Schema<?> withType =
          typed("object").addProperty("type", typed("string")).addProperty("value", scalar);
      Schema<?> single = anyOf(scalar, withType.required(List.of("type", "value")));
      Schema<?> one = anyOf(single, typed("array").items(single));
      return anyOf(typed("object").additionalProperties(one), typed("array").items(one));
    } else if (type.isRecord()) {
      records.add(type);
    }
    return super.resolve(annotated, context, next);
  }

  /** The library reads neither JSpecify's annotations nor that of a number written as a string. */
  private static void refine(Class<?> record, Schema<?> schema) {
    for (RecordComponent component : record.getRecordComponents()) {
      String name = Bodies.name(component);
      JsonFormat format = component.getAccessor().getAnnotation(JsonFormat.class);
      Schema<?> value =
          format != null && format.shape() == JsonFormat.Shape.STRING
              ? typed("string").pattern("^-?[0-9]+$")
              : requireNonNull(schema.getProperties().get(name));
      if (Bodies.isRequired(component)) {
        schema.addProperty(name, value).addRequiredItem(name);
      } else {
        schema.addProperty(name, anyOf(value, typed("null")));
      }
    }
  }

  private static String nameOf(Class<?> type) {
    Class<?> outer = type.getEnclosingClass();
    return (outer == null ? "" : outer.getSimpleName()) + type.getSimpleName();
  }

  private static Schema<?> typed(String... types) {
    return new JsonSchema().types(new LinkedHashSet<>(List.of(types)));
  }

  private static Schema<?> anyOf(Schema<?> one, Schema<?> other) {
    return new JsonSchema().addAnyOfItem(one).addAnyOfItem(other);
  }
}
