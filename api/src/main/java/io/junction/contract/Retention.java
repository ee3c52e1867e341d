package io.junction.contract;

import com.fasterxml.jackson.annotation.JsonValue;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.annotation.JsonDeserialize;
import java.io.IOException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * How long a table's past is kept. In JSON it is a number of seconds, or null: a workspace then
 * keeps everything, and a table has no value of its own.
 */
@JsonDeserialize(using = Retention.Reader.class)
public record Retention(@JsonValue @Nullable Long seconds) {
  public static final Retention NONE = new Retention(null);

  private static final long MAX_SECONDS = Duration.ofDays(36_500).toSeconds();

  public Retention {
    if (seconds != null && (seconds < 0 || seconds > MAX_SECONDS)) {
      throw JunctionException.invalid(
          "\"retention_seconds\" is between 0 and "
              + MAX_SECONDS
              + ", or null, not "
              + seconds
              + ".");
    }
  }

  public static Retention of(Duration time) {
    return new Retention(time.toSeconds());
  }

  /** Tells a null from a field that is left out. */
  static final class Reader extends JsonDeserializer<Retention> {
    @Override
    public Retention deserialize(JsonParser json, DeserializationContext context)
        throws IOException {
      return new Retention(context.readValue(json, Long.class));
    }

    @Override
    public Retention getNullValue(DeserializationContext context) {
      return NONE;
    }

    @Override
    public @Nullable Object getAbsentValue(DeserializationContext context) {
      return null;
    }
  }
}
