package io.junction.service.download;

import static io.junction.contract.ResultFormat.PARQUET;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Random;
import java.util.StringJoiner;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.convert.GroupRecordConverter;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.io.ColumnIOFactory;
import org.apache.parquet.io.LocalInputFile;
import org.apache.parquet.io.RecordReader;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.Type;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ParquetEncoderTest {
  @TempDir Path directory;

  private record Read(MessageType schema, List<Group> rows) {}

  @Test
  void eachTypeKeepsItsValue() throws IOException {
    Read file =
        read(
            new Pages()
                .column("yes", "BOOLEAN")
                .column("tiny", "TINYINT")
                .column("big", "BIGINT")
                .column("f", "FLOAT")
                .column("d", "DOUBLE")
                .column("n", "DECIMAL(38,2)")
                .column("bytes", "BINARY")
                .column("day", "DATE")
                .column("ts", "TIMESTAMP")
                .column("ntz", "TIMESTAMP_NTZ")
                .column("span", "INTERVAL DAY TO SECOND")
                .column("v", "VARIANT")
                .column("s", "STRING")
                .column("nothing", "VOID")
                .page(
                    """
                    [[true, -128, "-9223372036854775808", 0.1, -0.0,
                      "-999999999999999999999999999999999999.99", "+w==", "1969-12-31",
                      "9999-12-31T23:59:59.999999Z", "1969-12-31T23:59:59.999999", "PT-1H",
                      "{\\"a\\":1}", "=😀", null],
                     [null, null, null, "NaN", "-Infinity", "0.00", "", null, null, null, null, null, "", null]]
                    """));

    assertThat(file.schema().getFields())
        .map(Type::toString)
        .contains(
            "optional int32 tiny (INTEGER(8,true))",
            "optional fixed_len_byte_array(16) n (DECIMAL(38,2))",
            "optional int32 day (DATE)",
            "optional int64 ts (TIMESTAMP(MICROS,true))",
            "optional int64 ntz (TIMESTAMP(MICROS,false))",
            "optional binary v (JSON)");
    Group row = file.rows().get(0);
    assertThat(row.getBoolean("yes", 0)).isTrue();
    assertThat(row.getInteger("tiny", 0)).isEqualTo(-128);
    assertThat(row.getLong("big", 0)).isEqualTo(Long.MIN_VALUE);
    assertThat(row.getFloat("f", 0)).isEqualTo(0.1f);
    assertThat(Double.toString(row.getDouble("d", 0))).isEqualTo("-0.0");
    assertThat(new BigInteger(row.getBinary("n", 0).getBytes()).toString())
        .isEqualTo("-" + "9".repeat(38));
    assertThat(row.getBinary("bytes", 0).getBytes()).containsExactly((byte) 0xFB);
    assertThat(row.getInteger("day", 0)).isEqualTo(-1);
    assertThat(row.getLong("ts", 0)).isEqualTo(253_402_300_799_999_999L);
    assertThat(row.getLong("ntz", 0)).isEqualTo(-1);
    assertThat(row.getString("span", 0)).isEqualTo("PT-1H");
    assertThat(row.getString("v", 0)).isEqualTo("{\"a\":1}");
    assertThat(row.getString("s", 0)).isEqualTo("=😀");
    Group edges = file.rows().get(1);
    assertThat(edges.getFieldRepetitionCount("big")).isZero();
    assertThat(edges.getFloat("f", 0)).isNaN();
    assertThat(Double.toString(edges.getDouble("d", 0))).isEqualTo("-Infinity");
    assertThat(edges.getString("s", 0)).isEmpty();
  }

  @Test
  void nestedValuesTellNullFromEmpty() throws IOException {
    Read file =
        read(
            new Pages()
                .column("a", "ARRAY<INT>")
                .column("m", "MAP<STRING, BIGINT>")
                .column("k", "MAP<INT, ARRAY<STRING>>")
                .column("s", "STRUCT<`a ``b: c`: INT NOT NULL, e: STRUCT<>>")
                .page(
                    """
                    [[[1, null], {"x": "7", "y": null}, [{"key": 2, "value": ["z"]}], {"a `b: c": 3, "e": {}}],
                     [[], {}, [], {"a `b: c": null, "e": null}],
                     [null, null, null, null]]
                    """));

    assertThat(file.rows())
        .map(ParquetEncoderTest::text)
        .containsExactly(
            "(a=(list=(element=1) list=()) m=(key_value=(key=x value=7) key_value=(key=y))"
                + " k=(key_value=(key=2 value=(list=(element=z)))) s=(a `b: c=3 e={}))",
            "(a=() m=() k=() s=())",
            "()");
  }

  @Test
  void namesStayButNoneIsRepeated() throws IOException {
    Read file =
        read(
            new Pages()
                .column("count(1)", "INT")
                .column("a.b", "INT")
                .column("A.b", "INT")
                .page("[]"));

    assertThat(file.schema().getFields())
        .map(Type::getName)
        .containsExactly("count(1)", "a.b", "A.b_2");
    assertThat(file.rows()).isEmpty();
    assertThatThrownBy(() -> new Pages().page("[[]]").bytes(PARQUET))
        .hasMessageContaining("no columns");
  }

  @Test
  void longRowsLeaveMemoryARowGroupAtATime() throws IOException {
    Pages result = new Pages().column("bytes", "BINARY").page("[[\"\"]]");
    Random random = new Random(1);
    byte[] value = new byte[1 << 20];
    for (int i = 0; i < 12; i++) {
      random.nextBytes(value);
      result.page("[[\"" + Base64.getEncoder().encodeToString(value) + "\"]]");
    }

    Download download = result.download(PARQUET);
    while (download.hasMore()) {
      ByteArrayOutputStream part = new ByteArrayOutputStream();
      download.writeNext(part);
      assertThat((long) part.size()).isLessThan(2 * ParquetEncoder.ROW_GROUP_BYTES);
    }

    List<Group> rows = read(result).rows();
    assertThat(rows).hasSize(13);
    assertThat(rows.get(12).getBinary("bytes", 0).getBytes()).isEqualTo(value);
  }

  private Read read(Pages result) throws IOException {
    Path file = Files.write(directory.resolve("result.parquet"), result.bytes(PARQUET));
    try (ParquetFileReader reader = ParquetFileReader.open(new LocalInputFile(file))) {
      MessageType schema = reader.getFileMetaData().getSchema();
      List<Group> rows = new ArrayList<>();
      for (PageReadStore pages; (pages = reader.readNextRowGroup()) != null; ) {
        RecordReader<Group> records =
            new ColumnIOFactory()
                .getColumnIO(schema)
                .getRecordReader(pages, new GroupRecordConverter(schema));
        for (long i = 0; i < pages.getRowCount(); i++) {
          rows.add(records.read());
        }
      }
      return new Read(schema, rows);
    }
  }

  private static String text(Group group) {
    StringJoiner text = new StringJoiner(" ", "(", ")");
    for (int i = 0; i < group.getType().getFieldCount(); i++) {
      Type field = group.getType().getType(i);
      for (int at = 0; at < group.getFieldRepetitionCount(i); at++) {
        String value =
            field.isPrimitive() ? group.getValueToString(i, at) : text(group.getGroup(i, at));
        text.add(field.getName() + "=" + value);
      }
    }
    return text.toString();
  }
}
