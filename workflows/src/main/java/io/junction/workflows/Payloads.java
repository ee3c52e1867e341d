package io.junction.workflows;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.datatype.jdk8.Jdk8Module;
import io.junction.contract.Json;
import io.temporal.common.converter.CodecDataConverter;
import io.temporal.common.converter.DataConverter;
import io.temporal.common.converter.DefaultDataConverter;
import io.temporal.common.converter.JacksonJsonPayloadConverter;
import java.util.List;

/** How workflow inputs and results are written into Temporal histories. */
public final class Payloads {
  /** Temporal's limit of 2 MiB, less room for what the steps pass along with a request. */
  public static final int MAX_BYTES = (2 << 20) - (64 << 10);

  private Payloads() {}

  /** The converter that every Temporal client of Junction must use. */
  public static DataConverter converter() {
    // The SDK wraps an encrypted failure's message in an Optional.
    ObjectMapper mapper = Json.mapper().copy().registerModule(new Jdk8Module());
    // A starter may be older than the workers.
    mapper.enable(DeserializationFeature.READ_UNKNOWN_ENUM_VALUES_USING_DEFAULT_VALUE);
    return DefaultDataConverter.newDefaultInstance()
        .withPayloadConverterOverrides(new LargePayloads(new JacksonJsonPayloadConverter(mapper)));
  }

  /** The same for a deployment with payload keys. It encrypts failures' messages too. */
  public static DataConverter converter(PayloadKeys keys) {
    return new CodecDataConverter(converter(), List.of(keys), true);
  }
}
