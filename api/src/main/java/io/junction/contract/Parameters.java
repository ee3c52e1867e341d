package io.junction.contract;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import com.fasterxml.jackson.databind.JsonNode;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;

/** A statement's parameters: named for {@code :name} markers, or positional for {@code ?}. */
public record Parameters(SortedMap<String, Parameter> named, List<Parameter> positional) {
  public static final Parameters NONE = new Parameters(new TreeMap<>(), List.of());

  public Parameters {
    if (!named.isEmpty() && !positional.isEmpty()) {
      throw JunctionException.invalid("Parameters are named or positional, not both.");
    }
    named = Collections.unmodifiableSortedMap(new TreeMap<>(named));
    positional = List.copyOf(positional);
  }

  /** Named parameters from Java values, as {@link Parameter#of} reads them. */
  public static Parameters byName(Map<String, ?> values) {
    SortedMap<String, Parameter> named = new TreeMap<>();
    values.forEach((name, value) -> named.put(name, Parameter.of(value)));
    return new Parameters(named, List.of());
  }

  /** Positional parameters from Java values, as {@link Parameter#of} reads them. */
  public static Parameters byPosition(List<?> values) {
    return new Parameters(new TreeMap<>(), values.stream().map(Parameter::of).toList());
  }

  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  static Parameters fromJson(JsonNode node) {
    if (node.isArray()) {
      return byPosition(node.valueStream().map(Parameter::fromJson).toList());
    } else if (!node.isObject()) {
      throw JunctionException.invalid(
          "\"parameters\" is an object for :name markers, or a list for ? markers.");
    }
    Map<String, Parameter> named = new TreeMap<>();
    node.forEachEntry((name, value) -> named.put(name, Parameter.fromJson(value)));
    return byName(named);
  }

  @JsonValue
  Object toJson() {
    if (!positional.isEmpty()) {
      return positional.stream().map(Parameter::toJson).toList();
    }
    Map<String, Object> json = new TreeMap<>();
    named.forEach((name, value) -> json.put(name, value.toJson()));
    return json;
  }

  /** Every value, whichever way they are given. */
  public Collection<Parameter> values() {
    return positional.isEmpty() ? named.values() : positional;
  }
}
