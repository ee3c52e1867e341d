package io.junction.service.load;

import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.junction.contract.ErrorCode;
import io.junction.contract.FileOptions;
import io.junction.contract.JunctionException;
import io.junction.contract.LoadMode;
import io.junction.service.load.TypedRows.Created;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Base64;
import java.util.UUID;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Types;
import org.apache.parquet.bytes.BytesUtils;
import org.apache.parquet.column.ParquetProperties.WriterVersion;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.NanoTime;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.Util;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.io.LocalOutputFile;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ParquetFileTest {
  @TempDir Path directory;
  private CompressionCodecName codec = CompressionCodecName.UNCOMPRESSED;
  private WriterVersion version = WriterVersion.PARQUET_1_0;

  @Test
  void eachTypeKeepsItsValue() throws IOException {
    byte[] file =
        write(
            """
            optional int32 i; optional int64 u (INTEGER(64,false)); optional int64 n (DECIMAL(18,2));
            optional float f; optional double z; optional binary s (STRING); optional binary b;
            optional int32 day (DATE); optional int64 at (TIMESTAMP(NANOS,true));
            optional int64 local (TIMESTAMP(MILLIS,false)); optional int96 old;
            optional int32 clock (TIME(MILLIS,false));
            """,
            row ->
                row.append("i", -1)
                    .append("u", -1L)
                    .append("n", 123456789012345678L)
                    .append("f", Float.NaN)
                    .append("z", -0.0)
                    .append("s", " 007")
                    .append("b", Binary.fromString("Hi"))
                    .append("day", -1)
                    .append("at", -1_000L)
                    .append("local", 1_500L)
                    .append("old", new NanoTime(2_440_589, 1_000))
                    .append("clock", 61_000));

    Created table = create(file);

    assertThat(table.columns())
        .isEqualTo(
            "i INT, u DECIMAL(20,0), n DECIMAL(18,2), f FLOAT, z DOUBLE, s STRING, b BINARY, day DATE, at TIMESTAMP, local TIMESTAMP_NTZ, old TIMESTAMP, clock STRING");
    assertThat(table.rows())
        .containsExactly(
            "-1|18446744073709551615|1234567890123456.78|NaN|-0.0| 007|SGk=|1969-12-31|1969-12-31T23:59:59.999999Z|1970-01-01T00:00:01.5|1970-01-02T00:00:00.000001Z|00:01:01");
  }

  @Test
  void listsMapsAndStructsKeepTheirNulls() throws IOException {
    byte[] file =
        write(
            """
            optional group l (LIST) { repeated group list { optional int32 element; } }
            optional group old (LIST) { repeated int32 array; }
            optional group m (MAP) {
              repeated group key_value { required binary key (STRING); optional int32 value; } }
            optional group s { optional boolean ok; repeated int32 ns; }
            """,
            2,
            (row, i) -> {
              Group list = row.addGroup("l");
              if (i == 0) {
                list.addGroup("list").add("element", 1);
                list.addGroup("list");
                row.addGroup("old").append("array", 2).append("array", 3);
                row.addGroup("m").addGroup("key_value").add("key", "k");
                row.addGroup("s").add("ns", 4);
              }
            });

    Created table = create(file);

    assertThat(table.columns())
        .isEqualTo(
            "l ARRAY<INT>, old ARRAY<INT>, m MAP<STRING, INT>, s STRUCT<ok: BOOLEAN, ns: ARRAY<INT>>");
    assertThat(table.rows())
        .containsExactly(
            "[\"1\",null]|[\"2\",\"3\"]|{\"k\":null}|{\"ns\":[\"4\"]}", "[]|null|null|null");
  }

  @ParameterizedTest
  @CsvSource({
    "UNCOMPRESSED, PARQUET_1_0",
    "SNAPPY, PARQUET_1_0",
    "GZIP, PARQUET_2_0",
    "ZSTD, PARQUET_2_0",
    "LZ4_RAW, PARQUET_1_0"
  })
  void everyPageOfEveryRowGroupIsRead(CompressionCodecName packing, WriterVersion pages)
      throws IOException {
    codec = packing;
    version = pages;
    byte[] file =
        write(
            "required int64 id; optional binary name (STRING); required binary kind (STRING); required boolean even;",
            3_000,
            (row, i) -> {
              row.append("id", (long) i).append("kind", "k" + (i % 3)).append("even", i % 2 == 0);
              if (i % 7 > 0) {
                row.add("name", "name " + i);
              }
            });

    assertThat(create(file).rows())
        .isEqualTo(
            IntStream.range(0, 3_000)
                .mapToObj(
                    i ->
                        "%s|%s|k%s|%s"
                            .formatted(i, i % 7 > 0 ? "name " + i : null, i % 3, i % 2 == 0))
                .toList());
  }

  @Test
  void aTableThatExistsChecksTheValuesAsItDoesThoseOfText() throws IOException {
    Schema table =
        new Schema(
            optional(1, "id", Types.IntegerType.get()),
            optional(2, "name", Types.StringType.get()),
            optional(3, "tags", Types.ListType.ofOptional(4, Types.IntegerType.get())));
    String fields =
        "optional double ID; optional binary who; optional binary tags (JSON); optional fixed_len_byte_array(12) span (INTERVAL);";
    FileOptions mapped = FileOptions.NONE.withColumns("who=name,span=-");
    byte[] good =
        write(fields, row -> row.append("ID", 1.0).append("who", "Zoë").add("tags", "[2]"));
    byte[] bad = write(fields, 2, (row, i) -> row.add("ID", i == 0 ? 1.0 : Double.NaN));

    assertThat(TypedRows.read(good, mapped, table)).containsExactly("1|Zoë|[\"2\"]");
    assertThatThrownBy(() -> TypedRows.read(bad, mapped, table))
        .hasMessageContainingAll("Line 2", "is not a finite number");
    assertThatThrownBy(() -> create(good)).hasMessageContainingAll("\"span\"", "INTERVAL");
  }

  @Test
  void nanosecondsAreNotCutOff() throws IOException {
    byte[] file = write("optional int64 at (TIMESTAMP(NANOS,true));", row -> row.add("at", 1L));

    assertThatThrownBy(() -> create(file)).hasMessageContaining("finer than the microseconds");
  }

  @Test
  void aSmallFileCannotUnpackToMoreThanTheLimit() throws IOException {
    SizeLimit limit = new SizeLimit(100_000, () -> FileOptions.tooLarge(LoadMode.CREATE));
    String same = "x".repeat(500);
    byte[] repeats = write("required binary s (STRING);", 1_000, (row, i) -> row.add("s", same));
    byte[] longRow =
        write(
            "repeated int32 n;", row -> IntStream.range(0, 300_000).forEach(i -> row.add("n", 0)));

    assertThat(repeats.length).isLessThan(20_000);
    assertThatThrownBy(() -> TypedRows.create(repeats, FileOptions.NONE, limit))
        .hasMessageContainingAll("too-large", "once unpacked");
    assertThatThrownBy(() -> create(longRow))
        .hasMessageContaining("Line 1: the row is over 2 million");
  }

  @Test
  void aRowGroupIsMeasuredBeforeItIsReadAndGivesItsMemoryBack() throws IOException {
    codec = CompressionCodecName.SNAPPY;
    byte[] file = write("required int64 id;", row -> row.add("id", 1L));
    Schema table = new Schema(optional(1, "id", Types.LongType.get()));
    byte[] tooLarge = withHeader(file, page -> page.setUncompressed_page_size(193 << 20));
    byte[] untrue = withHeader(file, page -> page.setUncompressed_page_size(70 << 20));

    assertThatThrownBy(() -> TypedRows.read(tooLarge, FileOptions.NONE, table))
        .hasMessageContaining("takes over 192 MiB");
    for (int i = 0; i < 3; i++) {
      assertThatThrownBy(() -> create(untrue)).hasMessageContaining("damaged");
    }
  }

  @Test
  void soIsADictionary() throws IOException {
    byte[] file = write("required binary s (STRING);", 100, (row, i) -> row.add("s", "same"));
    byte[] tooLarge =
        withHeader(file, page -> page.getDictionary_page_header().setNum_values(5_000_000));

    assertThatThrownBy(() -> create(tooLarge)).hasMessageContaining("takes over 192 MiB");
  }

  @Test
  void aCountInsideAPageThatNoHeapHoldsIsRefused() throws IOException {
    byte[] file =
        withHeader(
            write(
                "optional int32 n;",
                100,
                (row, i) -> {
                  if (i % 2 == 0) {
                    row.add("n", i);
                  }
                }),
            PageHeader::unsetCrc);
    ByteArrayInputStream page = new ByteArrayInputStream(file, 4, file.length);
    Util.readPageHeader(page);
    // The page starts with the length of its NULL marks. Their first run now claims 2^31 of them.
    int firstRun = file.length - page.available() + Integer.BYTES;
    System.arraycopy(new byte[] {-1, -1, -1, -1, 1}, 0, file, firstRun, 5);

    assertThatThrownBy(() -> create(file))
        .hasMessageContaining("more memory than the worker has")
        .hasCauseInstanceOf(OutOfMemoryError.class);
  }

  @Test
  void bytesThatAreNotMarkedAsTextAreNotReadAsTheirBase64() throws IOException {
    Schema table = new Schema(optional(1, "n", Types.IntegerType.get()));
    Binary spelled1234 = Binary.fromConstantByteArray(Base64.getDecoder().decode("1234"));
    byte[] text = write("required binary n;", row -> row.add("n", "12"));
    byte[] bytes = write("required binary n;", row -> row.add("n", spelled1234));

    assertThat(TypedRows.read(text, FileOptions.NONE, table)).containsExactly("12");
    assertThatThrownBy(() -> TypedRows.read(bytes, FileOptions.NONE, table))
        .hasMessageContaining("not text in UTF-8");
  }

  @Test
  void damageAnywhereIsRefusedAsBadInputOrDoesNoHarm() throws IOException {
    byte[] file =
        write(
            "required int64 id; optional binary s (STRING);",
            20,
            (row, i) -> row.append("id", (long) i).add("s", "same"));

    assertThatThrownBy(() -> create(Arrays.copyOf(file, file.length - 1)))
        .hasMessageContaining("cut short");
    for (int at = 0; at < file.length; at++) {
      byte[] damaged = file.clone();
      damaged[at] = (byte) ~file[at];
      try {
        // No checksum covers the footer, which may lose the mark that the bytes are text.
        assertThat(create(damaged).rows())
            .as("byte %s", at)
            .hasSize(20)
            .first()
            .isIn("0|same", "0|c2FtZQ==");
      } catch (JunctionException e) {
        assertThat(e.code()).isIn(ErrorCode.INVALID_REQUEST, ErrorCode.TOO_LARGE);
      }
    }
  }

  /** Changes the first page's header in a file of one column, and its chunk's size with it. */
  private static byte[] withHeader(byte[] file, Consumer<PageHeader> change) throws IOException {
    int footerLength = BytesUtils.readIntLittleEndian(file, file.length - 8);
    ByteArrayInputStream rest = new ByteArrayInputStream(file);
    ByteArrayOutputStream changed = new ByteArrayOutputStream();
    changed.writeBytes(rest.readNBytes(4));
    PageHeader header = Util.readPageHeader(rest);
    change.accept(header);
    Util.writePageHeader(header, changed);
    int growth = changed.size() - (file.length - rest.available());
    changed.writeBytes(rest.readNBytes(rest.available() - footerLength - 8));
    FileMetaData footer = Util.readFileMetaData(rest);
    ColumnMetaData chunk = footer.getRow_groups().get(0).getColumns().get(0).getMeta_data();
    chunk.setTotal_compressed_size(chunk.getTotal_compressed_size() + growth);
    int start = changed.size();
    Util.writeFileMetaData(footer, changed);
    BytesUtils.writeIntLittleEndian(changed, changed.size() - start);
    changed.write(file, 0, 4);
    return changed.toByteArray();
  }

  private static Created create(byte[] file) throws IOException {
    return TypedRows.create(file, FileOptions.NONE);
  }

  private static MessageType schema(String fields) {
    return MessageTypeParser.parseMessageType("message rows { " + fields + " }");
  }

  private byte[] write(String fields, Consumer<Group> fill) throws IOException {
    return write(fields, 1, (row, i) -> fill.accept(row));
  }

  private byte[] write(String fields, int rows, BiConsumer<Group, Integer> fill)
      throws IOException {
    MessageType schema = schema(fields);
    Path file = directory.resolve(UUID.randomUUID() + ".parquet");
    try (ParquetWriter<Group> writer =
        ExampleParquetWriter.builder(new LocalOutputFile(file))
            .withType(schema)
            .withCompressionCodec(codec)
            .withWriterVersion(version)
            .withRowGroupRowCountLimit(1_000)
            .withPageRowCountLimit(300)
            .build()) {
      for (int i = 0; i < rows; i++) {
        Group row = new SimpleGroup(schema);
        fill.accept(row, i);
        writer.write(row);
      }
    }
    return Files.readAllBytes(file);
  }
}
