package io.junction.contract;

import com.fasterxml.jackson.annotation.JsonValue;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.annotation.JsonDeserialize;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** A setting that is true or false. With null, a table has no value of its own. */
@JsonDeserialize(using = Toggle.Reader.class)
public record Toggle(@JsonValue @Nullable Boolean on) {
  public static final Toggle ON = new Toggle(true);
  public static final Toggle OFF = new Toggle(false);
  public static final Toggle UNSET = new Toggle(null);

  /** Tells a null from a field that is left out. */
  static final class Reader extends JsonDeserializer<Toggle> {
    @Override
    public Toggle deserialize(JsonParser json, DeserializationContext context) throws IOException {
      return new Toggle(context.readValue(json, Boolean.class));
    }

    @Override
    public Toggle getNullValue(DeserializationContext context) {
      return UNSET;
    }

    @Override
    public @Nullable Object getAbsentValue(DeserializationContext context) {
      return null;
    }
  }
}
