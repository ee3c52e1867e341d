package io.junction.contract;

import static com.fasterxml.jackson.core.StreamReadConstraints.DEFAULT_MAX_STRING_LEN;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.datatype.jsr310.JavaTimeModule;
import org.apache.commons.io.function.Uncheck;

/** The JSON dialect of the public contract: snake_case names, ISO 8601 times, exact numbers. */
public final class Json {
  /** The keys of a map in a result can be as long as any string. */
  private static final StreamReadConstraints LIMITS =
      StreamReadConstraints.builder().maxNameLength(DEFAULT_MAX_STRING_LEN).build();

  private static final ObjectMapper MAPPER =
      JsonMapper.builder(JsonFactory.builder().streamReadConstraints(LIMITS).build())
          .addModule(new JavaTimeModule())
          .propertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE)
          .disable(SerializationFeature.WRITE_DATES_AS_TIMESTAMPS)
          .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
          .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
          .disable(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES)
          .build();

  private Json() {}

  /** The shared mapper. It skips unknown fields, so an old reader accepts a newer writer. */
  public static ObjectMapper mapper() {
    return MAPPER;
  }

  public static String write(Object value) {
    return Uncheck.get(() -> MAPPER.writeValueAsString(value));
  }

  public static <T> T read(String json, Class<T> type) {
    return Uncheck.get(() -> MAPPER.readValue(json, type));
  }
}
