package io.junction.workflows;

import io.junction.contract.Json;
import io.temporal.common.converter.DataConverter;
import io.temporal.common.converter.DefaultDataConverter;
import io.temporal.common.converter.JacksonJsonPayloadConverter;

/** How workflow inputs and results are written into Temporal histories. */
public final class Payloads {
  private Payloads() {}

  /** The converter that every Temporal client of Junction must use. */
  public static DataConverter converter() {
    return DefaultDataConverter.newDefaultInstance()
        .withPayloadConverterOverrides(new JacksonJsonPayloadConverter(Json.mapper()));
  }
}
