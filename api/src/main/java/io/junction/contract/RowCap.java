package io.junction.contract;

import com.fasterxml.jackson.annotation.JsonValue;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.annotation.JsonDeserialize;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** A workspace's new cap on the rows of a write. In JSON it is a number, or null for no cap. */
@JsonDeserialize(using = RowCap.Reader.class)
public record RowCap(@JsonValue @Nullable Long rows) {
  public static final RowCap NONE = new RowCap(null);

  public RowCap {
    check(rows);
  }

  public static void check(@Nullable Long rows) {
    if (rows != null && rows < 0) {
      throw JunctionException.invalid("\"max_affected_rows\" is 0 or more, not " + rows + ".");
    }
  }

  /** Tells a null, which lifts the cap, from a field that is left out. */
  static final class Reader extends JsonDeserializer<RowCap> {
    @Override
    public RowCap deserialize(JsonParser json, DeserializationContext context) throws IOException {
      return new RowCap(context.readValue(json, Long.class));
    }

    @Override
    public RowCap getNullValue(DeserializationContext context) {
      return NONE;
    }

    @Override
    public @Nullable Object getAbsentValue(DeserializationContext context) {
      return null;
    }
  }
}
