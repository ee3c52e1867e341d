package io.junction.workflows;

import com.google.protobuf.ByteString;
import io.temporal.api.common.v1.Payload;
import io.temporal.common.converter.DataConverterException;
import io.temporal.common.converter.PayloadConverter;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.reflect.Type;
import java.util.Optional;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;

/** Compresses a payload that Temporal would not take otherwise. Any other stays readable. */
final class LargePayloads implements PayloadConverter {
  private static final String COMPRESSION = "compression";

  /** More than the largest request takes with every character escaped. */
  private static final int MAX_PLAIN_BYTES = 32 << 20;

  private final PayloadConverter json;

  LargePayloads(PayloadConverter json) {
    this.json = json;
  }

  @Override
  public String getEncodingType() {
    return json.getEncodingType();
  }

  @Override
  public Optional<Payload> toData(Object value) {
    return json.toData(value)
        .map(plain -> plain.getSerializedSize() > Payloads.MAX_BYTES ? compressed(plain) : plain);
  }

  @Override
  public <T> T fromData(Payload content, Class<T> valueClass, Type valueType) {
    Payload plain = content.containsMetadata(COMPRESSION) ? plain(content) : content;
    return json.fromData(plain, valueClass, valueType);
  }

  private static Payload compressed(Payload plain) {
    ByteString.Output bytes = ByteString.newOutput();
    try (OutputStream out = new GZIPOutputStream(bytes)) {
      plain.getData().writeTo(out);
    } catch (IOException e) {
      throw new DataConverterException(e);
    }
    return plain.toBuilder()
        .putMetadata(COMPRESSION, ByteString.copyFromUtf8("gzip"))
        .setData(bytes.toByteString())
        .build();
  }

  private static Payload plain(Payload compressed) {
    try (InputStream in = new GZIPInputStream(compressed.getData().newInput())) {
      ByteString data = ByteString.copyFrom(in.readNBytes(MAX_PLAIN_BYTES));
      return compressed.toBuilder().removeMetadata(COMPRESSION).setData(data).build();
    } catch (IOException e) {
      throw new DataConverterException(e);
    }
  }
}
