package io.junction.service.load;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.apache.iceberg.types.Types.NestedField.required;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import io.junction.contract.FileOptions;
import io.junction.contract.FileOptions.DateOrder;
import io.junction.contract.FileOptions.DecimalMark;
import io.junction.contract.Json;
import io.junction.contract.JunctionException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Types;
import org.assertj.core.api.AbstractStringAssert;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TypedFileTest {
  private static final Schema PEOPLE =
      new Schema(
          required(1, "id", Types.IntegerType.get()),
          optional(2, "full_name", Types.StringType.get()),
          optional(3, "amount", Types.DecimalType.of(10, 3)));
  private static final List<String> CLEAN = List.of("1|Zoë, A.|12.5", "2|null|null");
  private static final String SAVED = "id;full_name;amount\n1;Zoë, A.;12.5\n2;;\n";
  private static final FileOptions LATIN =
      new FileOptions(null, "windows-1252", null, null, null, null, null, null, null, null, null);

  @ParameterizedTest
  @ValueSource(
      strings = {
        "id,full_name,amount\n1,\"Zoë, A.\",12.5\n2,,\n",
        "\uFEFFid,full_name,amount\r\n1,\"Zoë, A.\",12.50\r\n2,,",
        "id,full_name,amount\r1,\"Zoë, A.\",12.5\r2,,\r",
        "id;full_name;amount\n1;Zoë, A.;12,5\n2;;\n",
        "sep=;\nid;full_name;amount;\n1;Zoë, A.;12.5;\n;;;\n2;;;\n",
        "id\tfull_name\tamount\n1\tZoë, A.\t12.5\n2\t\t\n",
        "\"id\",\"full_name\",\"amount\"\n\"1\",\"Zoë, A.\",\"12.5\"\n\"2\",\"\",\"\"\n",
        "id|full_name|amount\n1|Zoë, A.|12.5\n2||\n",
        "\n\n ID , Full Name , AMOUNT \n\n 1 , \"Zoë, A.\" , 12.5 \n  \n2, ,\n\n",
        "amount,id,full_name\n12.5,1,\"Zoë, A.\"\n,2,\n",
        "People,,\n\nid,full_name,amount\n1,\"Zoë, A.\",12.5\n2.0,,\"\"\n",
        "{\"id\":1,\"full_name\":\"Zoë, A.\",\"amount\":12.5}\n{\"id\":2}\n",
        "\uFEFF\r\n{\"Amount\":\"12.5\",\"ID\":\"1\",\"fullName\":\"Zo\\u00eb, A.\"}\r\n\r\n{\"id\":2,\"amount\":null}",
        "[\n {\"id\":1,\n  \"full_name\":\"Zoë, A.\",\"amount\":1.25e1},\n {\"id\":2}\n]"
      })
  void aFileAsItIsReallySavedReadsLikeACleanOne(String file) throws IOException {
    assertThat(read(file)).isEqualTo(CLEAN);
  }

  @ParameterizedTest
  @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE", "UTF-32LE", "UTF-32BE"})
  void aByteOrderMarkOverridesTheEncoding(String charset) throws IOException {
    byte[] file = ("\uFEFF" + SAVED).getBytes(Charset.forName(charset));
    assertThat(read(file, FileOptions.NONE, PEOPLE)).isEqualTo(CLEAN);
    assertThat(read(file, LATIN, PEOPLE)).isEqualTo(CLEAN);
  }

  @Test
  void otherCharsetsNeedTheirName() throws IOException {
    assertThat(read(SAVED.getBytes(ISO_8859_1), LATIN, PEOPLE)).isEqualTo(CLEAN);
    assertThatThrownBy(() -> read(SAVED.getBytes(ISO_8859_1), FileOptions.NONE, PEOPLE))
        .hasMessageContainingAll("not text in UTF-8", "encoding=");
  }

  @Test
  void noByteIsReplaced() throws IOException {
    byte[] late = ("id,full_name\n" + "1,ana\n".repeat(100_000) + "2,é\n").getBytes(ISO_8859_1);
    assertThatThrownBy(() -> read(late, FileOptions.NONE, PEOPLE))
        .hasMessageContaining("not text in UTF-8, soon after line 9");
    assertThatThrownBy(() -> read("id,full_name\n1,\201".getBytes(ISO_8859_1), LATIN, PEOPLE))
        .hasMessageContaining("not text in windows-1252");
    assertThatThrownBy(() -> read(new byte[] {-1, -2, 'i', 0, 'd'}, FileOptions.NONE, PEOPLE))
        .hasMessageContaining("not text in UTF-16LE");
    assertThat(read("id,full_name\n1,\uFFFD")).containsExactly("1|\uFFFD|null");
  }

  @Test
  void textStaysAsItIsQuoted() throws IOException {
    assertThat(read("id,full_name\n1,\"\"\n2,\" a\r\n\"\"b\"\" \"\n3,NULL\n4,007\n5,c\\n\n"))
        .containsExactly(
            "1||null", "2| a\r\n\"b\" |null", "3|NULL|null", "4|007|null", "5|c\\n|null");
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = "=>",
      quoteCharacter = '`',
      textBlock =
          """
      ``                                         => The file is empty
      1,a,2                                      => Line 1: the file needs a header
      id,nmae~1,a                                => Line 1: "nmae" is none of the columns id, full_name, amount
      id,ID~1,2                                  => Line 1: the header names "id" twice
      amount~1                                   => there is no column "id", which is NOT NULL
      id,amount~,1                               => Line 2: the column "id" has no value
      id,amount~1,2~~3                           => Line 4: the row ends before the column "amount"
      id,amount~1,2,5                            => Line 2: cell 3, "5", has no name
      id,full_name~1,"a~b"~x,c                   => Line 4: in the column "id", "x" is not a number
      id,full_name~1,a~2,"b~3,c                  => Line 3: a quoted value does not end
      id,full_name~1,a~id,full_name              => Line 3: the header is repeated
      1,a~id,full_name~2,b                       => Line 2: this looks like the header
      1,ana,~2,bo,~id,full_name,amount~3,cy,     => Line 3: this looks like the header
      1,,~id,full_name,amount                    => rows above it and none below
      id,amount~1,NA                             => add the option null=NA
      id;amount~1;1,234                          => Line 2: in the column "amount", "1,234" could be 1234 or 1.234
      id;amount~1;1.234                          => Line 2: the point in "1.234" could
      id,amount~1,1.234~2,"0,5"                  => since line 3 has "0,5"
      {"id":1}~{"id":2~{"id":3}                  => Line 2: the row is not valid JSON
      {"id":1}~~[2]                              => Line 3: each row must be a JSON object
      {"id":1,"id":2}                            => Line 1: the row is not valid JSON
      {"id":1,"ID":2}                            => Line 1: the row names "id" twice
      {"id":1,"x":2}                             => Line 1: "x" is none of the columns
      {"id":1e999999999}                         => is not a whole number
      {"id":1,"amount":1e99999999999}            => Line 1:
      {"id":1,"full_name":"\\ud800"}             => half of a surrogate pair
      """)
  void aDoubtIsRefusedWithItsLineAndCause(String file, String message) {
    refusal(file.replace('~', '\n')).contains(message);
  }

  @Test
  void aRowWithoutEndIsRefusedBeforeItFillsTheHeap() {
    refusal("id,full_name\n1,a\n2,\"" + "x".repeat(3_000_000))
        .contains("Line 3: the row is over 2 million");
  }

  @ParameterizedTest
  @ValueSource(strings = {"name,café", "NAME,Café", "na me_,cafe\u0301"})
  void aHeaderIsFoundAgainInAnySpelling(String header) {
    Schema schema =
        new Schema(
            optional(1, "name", Types.StringType.get()),
            optional(2, "café", Types.StringType.get()));
    byte[] file = ("name,café\ngame,café\n" + header + "\n").getBytes(UTF_8);

    assertThatThrownBy(() -> read(file, FileOptions.NONE, schema))
        .hasMessageContaining("Line 3: the header is repeated");
  }

  @Test
  void anUpsertNamesTheLinesOfRepeatedAndMissingKeys() {
    refusal("id,amount\n1,5\n2,6\n\n3,5.0\n4,6\n", "amount")
        .contains("line 5 has that of line 2, line 6 has that of line 3");
    refusal("id,amount\n1,5\n2,\n", "amount")
        .contains("Line 3: the key column \"amount\" has no value");
    refusal("id\n1\n", "amount").contains("no column \"amount\", which is part of the key");
    refusal("{\"id\":1,\"amount\":1}\n{\"id\":2}", "id")
        .contains("Line 2: the row leaves out \"amount\"");
    refusal("{\"id\":1}\n{\"id\":2,\"amount\":1}", "id")
        .contains("Line 1: the row leaves out \"amount\"");
    String many = IntStream.range(0, 200_000).mapToObj(i -> i + "\n").collect(joining());
    refusal("id\n" + many + "7\n", "id").contains("repeated: line 200002 has that of line 9.");
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = "=>",
      quoteCharacter = '`',
      textBlock =
          """
      long          => 9223372036854775807           => 9223372036854775807
      long          => 9223372036854775808           => ! in the range of BIGINT
      long          => 1,234,567                     => 1234567
      long          => 1 234                         => 1234
      long          => 1.000                         => ! could be 1 or 1000
      long          => 1.5                           => ! not a whole number
      long          => 1.23457E+15                   => ! may have lost digits
      decimal(6,2)  => 1,234.50                      => 1234.5
      decimal(6,2)  => −1.234,50                     => -1234.5
      decimal(6,2)  => 1'234.5                       => 1234.5
      decimal(6,2)  => －１２．５０                  => -12.5
      decimal(6,2)  => 10²                           => ! not a number
      decimal(6,2)  => (7.25)                        => -7.25
      decimal(6,2)  => 7,25-                         => -7.25
      decimal(6,2)  => (-7)                          => ! not a number
      decimal(6,2)  => 0,120                         => 0.12
      decimal(6,2)  => 1.2345                        => ! more decimal places
      decimal(6,2)  => 10000                         => ! outside the range
      decimal(6,2)  => 12%                           => ! not a number
      double        => 1.234                         => 1.234
      double        => -inf                          => -Infinity
      float         => 1e39                          => ! outside the range
      boolean       => TRUE                          => true
      boolean       => maybe                         => ! is not true
      date          => 2024/2/1                      => 2024-02-01
      date          => 01/02/2024                    => ! the day or the month first
      date          => 13/02/2024                    => 2024-02-13
      date          => 2/13/2024 0:00                => 2024-02-13
      date          => 01.02.2024                    => 2024-02-01
      date          => 1-Feb-2024                    => 2024-02-01
      date          => February 1, 2024              => 2024-02-01
      date          => 1/2/24                        => ! four digits
      date          => 45323                         => ! is not a date
      date          => 2023-02-29                    => ! not a real date
      date          => 2024-02-01 10:00              => ! a time of day
      timestamptz   => 2024-02-01T10:00:00.5+02:00   => 2024-02-01T08:00:00.500Z
      timestamptz   => 2/13/2024 12:05 AM            => 2024-02-13T00:05:00Z
      timestamptz   => 2024-02-01 10:00:00.1234567   => ! finer than
      timestamptz   => 1900-01-01 00:00:00+00:19:32  => 1899-12-31T23:40:28Z
      timestamptz   => 1970-01-01T00:00:00-004430    => 1970-01-01T00:44:30Z
      timestamptz   => 2024-02-01 10:00:00 CET       => ! ends in "CET"
      timestamptz   => 0044-03-15 10:00:00+00 BC     => ! ends in "BC"
      timestamptz   => 2024-02-01 10.30              => ! ends in "10.30"
      timestamp     => 2024-02-01 10:00              => 2024-02-01T10:00:00
      timestamp     => 2024-02-01T10:00Z             => ! has a time zone
      binary        => a*                            => ! not Base64
      """)
  void aValueIsExactOrRefused(String type, String text, String expected) throws IOException {
    Schema schema = new Schema(optional(1, "v", Types.fromPrimitiveString(type)));
    byte[] file = ("v\n\"" + text + "\"").getBytes(UTF_8);
    if (expected.startsWith("! ")) {
      assertThatThrownBy(() -> read(file, FileOptions.NONE, schema))
          .hasMessageContainingAll("Line 2", expected.substring(2));
    } else {
      assertThat(read(file, FileOptions.NONE, schema)).containsExactly(expected);
    }
  }

  @Test
  void optionsSettleWhatTheFileDoesNot() throws IOException {
    Schema schema =
        new Schema(
            optional(1, "n", Types.DoubleType.get()), optional(2, "d", Types.DateType.get()));
    byte[] file = "n;d\n1,234;01/02/2024\n1.234;NA\n".getBytes(UTF_8);
    assertThat(
            read(
                file,
                new FileOptions(
                    null,
                    null,
                    DecimalMark.COMMA,
                    DateOrder.DMY,
                    "NA",
                    null,
                    null,
                    null,
                    null,
                    null,
                    null),
                schema))
        .containsExactly("1.234|2024-02-01", "1234.0|null");
    assertThat(
            read(
                file,
                new FileOptions(
                    null,
                    null,
                    DecimalMark.POINT,
                    DateOrder.MDY,
                    "NA",
                    null,
                    null,
                    null,
                    null,
                    null,
                    null),
                schema))
        .containsExactly("1234.0|2024-01-02", "1.234|null");
  }

  @Test
  void aQuotedNullMarkerIsText() throws IOException {
    Schema schema =
        new Schema(
            optional(1, "s", Types.StringType.get()), optional(2, "n", Types.IntegerType.get()));
    byte[] file = "s,n\n\"NA\",\"NA\"\nNA,NA\n\n,1\na,\n".getBytes(UTF_8);
    assertThat(
            read(
                file,
                new FileOptions(null, null, null, null, "NA", null, null, null, null, null, null),
                schema))
        .containsExactly("NA|null", "null|null", "|1", "a|null");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"{\"v\":\"\\ud800\"}", "{\"v\":{\"\\udc00\":1}}", "{\"vs\":[[\"\\ud800\"]]}"})
  void aVariantMustBeUnicodeToo(String row) throws IOException {
    Schema schema =
        new Schema(
            optional(1, "v", Types.VariantType.get()),
            optional(2, "vs", Types.ListType.ofOptional(3, Types.VariantType.get())));
    String whole = "{\"v\":\"\\ud83d\\ude00\"}\n";
    assertThat(read(whole.getBytes(UTF_8), FileOptions.NONE, schema))
        .containsExactly("\"😀\"|null");
    assertThatThrownBy(() -> read((whole + row).getBytes(UTF_8), FileOptions.NONE, schema))
        .hasMessageContainingAll("Line 2", "half of a surrogate pair");
  }

  @Test
  void chunksHoldEveryRowOnce() {
    List<byte[]> stored = new ArrayList<>();
    Chunks chunks = new Chunks((rows, number) -> stored.add(number, rows));
    String filler = "é\n".repeat(500);
    IntStream.range(0, 3_000).forEach(i -> chunks.add(List.of(String.valueOf(i), filler)));

    assertThat(chunks.finish()).isEqualTo(stored.size()).isGreaterThan(1);
    assertThat(
            stored.stream()
                .flatMap(chunk -> new String(chunk, UTF_8).lines())
                .flatMap(line -> Json.read(line, JsonNode.class).valueStream())
                .map(row -> row.get(0).asInt())
                .toList())
        .isEqualTo(IntStream.range(0, 3_000).boxed().toList());
  }

  private AbstractStringAssert<?> refusal(String file, String... key) {
    try {
      throw new AssertionError(
          "Not refused: "
              + read(file.getBytes(UTF_8), FileOptions.NONE, PEOPLE, key).size()
              + " rows");
    } catch (JunctionException e) {
      return assertThat(e.detail());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private List<String> read(String file) throws IOException {
    return read(file.getBytes(UTF_8), FileOptions.NONE, PEOPLE);
  }

  private List<String> read(byte[] file, FileOptions options, Schema schema, String... key)
      throws IOException {
    return TypedRows.read(file, options, schema, key);
  }
}
