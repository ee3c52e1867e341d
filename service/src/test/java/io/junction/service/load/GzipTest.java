package io.junction.service.load;

import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.junction.contract.FileOptions;
import io.junction.contract.LoadMode;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.List;
import java.util.zip.GZIPOutputStream;
import org.apache.commons.compress.compressors.gzip.GzipCompressorOutputStream;
import org.apache.commons.compress.compressors.gzip.GzipParameters;
import org.junit.jupiter.api.Test;

class GzipTest {
  @Test
  void everyPartIsReadInAnyFormatOfText() throws IOException {
    assertThat(rows(packed("id,name\n1,a\n", "", "2,b\n"))).containsExactly("1|a", "2|b");
    assertThat(rows(packed("{\"id\":1}"))).containsExactly("1");
    assertThat(rows(packed("\uFEFFid\n1\n".getBytes(UTF_16LE)))).containsExactly("1");
  }

  @Test
  void aDamagedFileIsNotLoadedInPart() throws IOException {
    int second = packed("id\n1\n").length;
    byte[] whole = packed("id\n1\n", "2\n");
    byte[] wrongStart = whole.clone();
    wrongStart[second] = 0;
    byte[] wrongChecksum = whole.clone();
    wrongChecksum[whole.length - 8] = (byte) ~whole[whole.length - 8];

    for (byte[] file :
        List.of(
            Arrays.copyOf(whole, second + 5),
            Arrays.copyOf(whole, whole.length - 1),
            wrongStart,
            wrongChecksum)) {
      assertThatThrownBy(() -> rows(file)).hasMessageContaining("damaged or cut short");
    }
  }

  @Test
  void theLimitHoldsForWhatItUnpacksTo() throws IOException {
    SizeLimit limit = new SizeLimit(100_000, () -> FileOptions.tooLarge(LoadMode.CREATE));
    String atLimit = "n\n" + "1\n".repeat(49_999);
    byte[] over = packed(atLimit + "1");

    assertThat(TypedRows.create(packed(atLimit), FileOptions.NONE, limit).rows()).hasSize(49_999);
    assertThatThrownBy(() -> TypedRows.create(over, FileOptions.NONE, limit))
        .hasMessageContainingAll("too-large", "once unpacked");
  }

  @Test
  void aHeaderCannotFillTheHeap() throws IOException {
    GzipParameters header = new GzipParameters();
    header.setComment("x".repeat(5 << 20));
    ByteArrayOutputStream file = new ByteArrayOutputStream();
    try (OutputStream out = new GzipCompressorOutputStream(file, header)) {
      out.write("id\n1\n".getBytes(UTF_8));
    }

    assertThatThrownBy(() -> rows(file.toByteArray())).hasMessageContaining("damaged");
  }

  @Test
  void parquetInsideIsRefusedWithTheCause() {
    assertThatThrownBy(() -> rows(packed("PAR1\025"))).hasMessageContaining("without gzip");
  }

  private static List<String> rows(byte[] file) throws IOException {
    return TypedRows.create(file, FileOptions.NONE).rows();
  }

  private static byte[] packed(String... parts) throws IOException {
    ByteArrayOutputStream file = new ByteArrayOutputStream();
    for (String part : parts) {
      file.writeBytes(packed(part.getBytes(UTF_8)));
    }
    return file.toByteArray();
  }

  private static byte[] packed(byte[] content) throws IOException {
    ByteArrayOutputStream file = new ByteArrayOutputStream();
    try (OutputStream out = new GZIPOutputStream(file)) {
      out.write(content);
    }
    return file.toByteArray();
  }
}
