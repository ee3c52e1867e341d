package io.junction.contract;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Arrays;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * An enum that JSON, the database and Temporal spell in lower case. One that appears in answers has
 * a constant {@code UNRECOGNIZED}, as which a client reads a value of a newer server.
 */
public interface Coded {
  /** The code of that constant. No server sends it. */
  String UNRECOGNIZED_CODE = "unrecognized";

  String name();

  @JsonValue
  default String code() {
    return name().toLowerCase(Locale.ROOT);
  }

  /** The constants that a server of this release takes and sends. */
  static <E extends Enum<E> & Coded> Stream<E> known(Class<E> type) {
    return Arrays.stream(type.getEnumConstants()).filter(e -> !e.code().equals(UNRECOGNIZED_CODE));
  }

  /** The constant with this code, if there is one. */
  static <E extends Enum<E> & Coded> Optional<E> parse(Class<E> type, @Nullable String code) {
    return known(type).filter(e -> e.code().equals(code)).findFirst();
  }
}
