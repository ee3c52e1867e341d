package io.junction.service.load;

import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/**
 * The type of a new column.
 *
 * @param warning what its owner may not expect, as the end of a sentence that starts with its name
 */
record Guess(Type type, @Nullable String warning) {
  static final Guess TEXT = of(Types.StringType.get());

  static Guess of(Type type) {
    return new Guess(type, null);
  }

  static Guess textBecause(String reason) {
    return new Guess(Types.StringType.get(), "is text, because " + reason);
  }
}
