package io.junction.contract;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Arrays;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** An enum that JSON, the database and Temporal spell in lower case. */
public interface Coded {
  String name();

  @JsonValue
  default String code() {
    return name().toLowerCase(Locale.ROOT);
  }

  /** The constant with this code, if there is one. */
  static <E extends Enum<E> & Coded> Optional<E> parse(Class<E> type, @Nullable String code) {
    return Arrays.stream(type.getEnumConstants()).filter(e -> e.code().equals(code)).findFirst();
  }
}
