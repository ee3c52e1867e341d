package io.junction.cli;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import io.junction.contract.ErrorCode;
import io.junction.contract.Json;
import io.junction.contract.JunctionException;
import io.junction.contract.Parameter;
import io.junction.contract.Parameters;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads {@code --param NAME[:TYPE]=VALUE}. A name that is a number is a position, from 1. */
final class ParameterOptions {
  private static final Pattern OPTION =
      Pattern.compile(":?([^:=\\s]+)(?::([^=]+))?=(.*)", Pattern.DOTALL);

  /** Only numbers in their plain spelling: 007 and +49 are codes, and stay text. */
  private static final Pattern NUMBER = Pattern.compile("-?(0|[1-9][0-9]*)(\\.[0-9]+)?");

  private static final int MAX_DIGITS = 38;

  private ParameterOptions() {}

  static Parameters parse(List<String> options) {
    Map<String, Parameter> values = new HashMap<>();
    for (String option : options) {
      Matcher parts = OPTION.matcher(option);
      if (!parts.matches()) {
        throw JunctionException.invalid(
            "--param "
                + option
                + " is not NAME=VALUE or NAME:TYPE=VALUE. For ? markers the names are 1, 2, 3.");
      }
      String type = parts.group(2);
      String text = parts.group(3);
      Parameter value =
          type == null ? infer(text) : typed(type.strip().toUpperCase(Locale.ROOT), text);
      if (values.put(parts.group(1), value) != null) {
        throw JunctionException.invalid("--param " + parts.group(1) + " is given twice.");
      }
    }
    long numbered = values.keySet().stream().filter(name -> name.matches("[0-9]+")).count();
    if (numbered == 0) {
      return Parameters.byName(values);
    } else if (numbered < values.size()) {
      throw JunctionException.invalid("Parameters are all named or all numbered, not both.");
    }
    return inOrder(values);
  }

  private static Parameters inOrder(Map<String, Parameter> values) {
    List<Parameter> ordered = new ArrayList<>();
    for (int position = 1; position <= values.size(); position++) {
      Parameter value = values.get(Integer.toString(position));
      if (value == null) {
        throw JunctionException.invalid(
            "--param " + position + " is missing. Positions count from 1, without gaps.");
      }
      ordered.add(value);
    }
    return Parameters.byPosition(ordered);
  }

  private static Parameter typed(String type, String text) {
    if (!type.equals("LIST")) {
      return new Parameter(type, text);
    }
    String advice = "A LIST is written in JSON, as in --param 'ids:LIST=[1, 2]'.";
    JsonNode list;
    try {
      list = Json.mapper().reader(DeserializationFeature.FAIL_ON_TRAILING_TOKENS).readTree(text);
    } catch (JsonProcessingException e) {
      throw new JunctionException(ErrorCode.INVALID_REQUEST, advice, e);
    }
    if (!list.isArray()) {
      throw JunctionException.invalid(advice);
    }
    return Parameter.fromJson(list);
  }

  private static Parameter infer(String text) {
    if (text.equals("null")) {
      return Parameter.NULL;
    } else if (text.equals("true") || text.equals("false")) {
      return Parameter.of(Boolean.valueOf(text));
    } else if (!NUMBER.matcher(text).matches() || new BigDecimal(text).precision() > MAX_DIGITS) {
      return Parameter.of(text);
    }
    int bits = text.contains(".") ? Long.SIZE : new BigInteger(text).bitLength();
    return new Parameter(
        bits < Integer.SIZE ? "INT" : bits < Long.SIZE ? "BIGINT" : "DECIMAL", text);
  }
}
