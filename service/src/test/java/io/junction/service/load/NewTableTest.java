package io.junction.service.load;

import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.junction.contract.FileOptions;
import io.junction.contract.FileOptions.DateOrder;
import io.junction.contract.FileOptions.DecimalMark;
import io.junction.contract.FileOptions.Delimiter;
import io.junction.contract.Json;
import io.junction.contract.JunctionException;
import io.junction.contract.LoadMode;
import io.junction.contract.QueryResult;
import io.junction.service.load.TypedRows.Created;
import java.io.IOException;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class NewTableTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "id,name,amount,day\n1,\"Zoë, A.\",1234.5,2024-01-31\n2,,-7,2024-02-01\n",
        "\uFEFFid,name,amount,day\r\n1,\"Zoë, A.\",1234.5,2024-01-31\r\n2,,-7,2024-02-01",
        "id,name,amount,day\r1,\"Zoë, A.\",\"1,234.5\",1/31/2024\r2,,(7),2/1/2024\r",
        "id;name;amount;day\n1;Zoë, A.;1.234,5;31.01.2024\n2;;7-;01.02.2024\n",
        "sep=;\nid;name;amount;day;\n1;Zoë, A.;1\u00a0234,5;31/01/2024;\n2;;−7;01/02/2024;\n;;;;\n",
        "id\tname\tamount\tday\n1\tZoë, A.\t1.2345E+3\t31 Jan 2024\n2\t\t-7\t1 Feb 2024\n",
        "id|name|amount|day\n１|Zoë, A.|1234.5|2024/01/31\n\n   \n2||-7|2024/02/01\n\n",
        "id , name , amount , day \n1, \"Zoë, A.\", 1234.5, 2024-01-31\n2, , -7, 2024-02-01\n",
        "\"id\";\"name\";\"amount\";\"day\"\n\"1\";\"Zoë, A.\";\"1234.5\";\"2024-01-31\"\n\"2\";\"\";\"-7\";\"2024-02-01\"\n",
        "Report,,,\n,,,\nid,name,amount,day\n1,\"Zoë, A.\",1234.5,2024-01-31\n2,,-7,2024-02-01\n",
        "# Exported: today\n# Source: shop\nid;name;amount;day\n1;Zoë, A.;1234,5;2024-01-31\n2;;-7;2024-02-01\n",
        "{\"id\":1,\"name\":\"Zoë, A.\",\"amount\":1234.5,\"day\":\"2024-01-31\"}\n{\"day\":\"2024-02-01\",\"amount\":-7,\"id\":2}\n",
        "[{\"id\":1,\"name\":\"Zo\\u00eb, A.\",\"amount\":1.2345e3,\"day\":\"2024-01-31\"},\n{\"id\":2,\"name\":null,\"amount\":-7,\"day\":\"2024-02-01\"}]"
      })
  void aFileAsItIsReallySavedMakesTheSameTable(String file) throws IOException {
    Created table = create(file);

    assertThat(table.columns()).isEqualTo("id BIGINT, name STRING, amount DECIMAL(18,1), day DATE");
    assertThat(table.rows()).containsExactly("1|Zoë, A.|1234.5|2024-01-31", "2|null|-7|2024-02-01");
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = "=>",
      textBlock =
          """
      9223372036854775807~-9223372036854775808    => BIGINT        => 9223372036854775807~-9223372036854775808
      1~9223372036854775808                       => DECIMAL(38,0) => 1~9223372036854775808
      0.1~12345678901234567890.123456789          => DECIMAL(38,9) => 0.1~12345678901234567890.123456789
      1.234~0.5                                   => DECIMAL(18,3) => 1.234~0.5
      1.234~2.345                                 => DECIMAL(18,3) => 1.234~2.345
      1,234~1,234,567                             => BIGINT        => 1234~1234567
      1.5E+3~2                                    => DECIMAL(18,0) => 1500~2
      1e-300~0.1                                  => DOUBLE        => 1.0E-300~0.1
      0.1~NaN~-inf                                => DOUBLE        => 0.1~NaN~-Infinity
      TRUE~false                                  => BOOLEAN       => true~false
      2024-2-1~2024/2/3~2024.02.04                => DATE          => 2024-02-01~2024-02-03~2024-02-04
      01/02/2024~13/02/2024                       => DATE          => 2024-02-01~2024-02-13
      2024-02-01~2024-02-01 10:30                 => TIMESTAMP_NTZ => 2024-02-01T00:00:00~2024-02-01T10:30:00
      2024-02-01T10:00:00Z~2024-02-01 15:30+0530  => TIMESTAMP     => 2024-02-01T10:00:00Z~2024-02-01T10:00:00Z
      """)
  void aColumnGetsATypeThatHoldsEveryValue(String cells, String type, String values)
      throws IOException {
    Created table = create(column(cells));

    assertThat(table.columns()).isEqualTo("v " + type + ", x STRING");
    assertThat(table.rows()).isEqualTo(rows(values));
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = "=>",
      textBlock =
          """
      10115~01067                                 => line 3 has a leading zero
      1.5~-01.5                                   => line 3 has a leading zero
      +4930123456~12                              => line 2 could have a code
      555 123 456~12                              => line 2 could have a code
      12E45~7                                     => line 2 could have a code
      192.168.100.200~110.120.130.140             => line 2 could have a code
      1~123456789012345678901234567890123456789   => holds all of its digits
      NaN~9007199254740993                        => holds all of its digits
      1,234~5,678                                 => line 2 could start a fraction or group thousands
      1,2~3,45                                    => decimal=comma
      1.5~2.5~3,5                                 => line 4 does not have a number
      1~n/a~3                                     => add the option null=n/a
      kg~2~3                                      => line 2 does not have a number
      1~#DIV/0!~3                                 => line 3 does not have a number
      01/02/2024~03/04/2024                       => line 2 could have the day or the month first
      2024.10.12~2024.1.3                         => line 3 could have a code
      4711-2-3~1001-12-1                          => line 2 could have a code
      13/02/2024~14/02/2024~02/15/2024            => line 4 does not have a date
      2024-02-01~2024-02-02~2024-02-30            => line 4 does not have a date
      2024-02-01T10:00:00Z~2024-02-01T10:00:00    => line 2 has a time zone, and line 3 has none
      2024-02-01T10:00:00.123456789               =>
      yes~no                                      =>
      Nan~inf                                     =>
      """)
  void whatCouldBeMisreadStaysAsItIsWritten(String cells, String warning) throws IOException {
    Created table = create(column(cells));

    assertThat(table.columns()).isEqualTo("v STRING, x STRING");
    assertThat(table.rows()).isEqualTo(rows(cells));
    assertThat(table.warnings()).hasSize(warning == null ? 0 : 1);
    assertThat(table.warnings()).allSatisfy(each -> assertThat(each).contains(warning));
  }

  @Test
  void anIdThatASpreadsheetHasShortenedIsNamed() throws IOException {
    assertThat(create(column("12~1.23457E+15")).warnings())
        .singleElement()
        .asString()
        .contains("may have lost digits on line 3");
  }

  @Test
  void aNameWithALineBreakFindsItsColumnBesideALikeOne() throws IOException {
    assertThat(create("\"a\nb\",a_b\n1,x\n").columns()).isEqualTo("a b BIGINT, a_b STRING");
  }

  @Test
  void theLastRowCountsAsMuchAsTheFirst() throws IOException {
    Created table = create("a,b,c\n" + "1,2,3\n".repeat(60_000) + "007,0.25,secret\n");

    assertThat(table.columns()).isEqualTo("a STRING, b DECIMAL(18,2), c STRING");
    assertThat(table.rows()).hasSize(60_001).endsWith("007|0.25|secret");
    assertThat(table.warnings()).hasSize(2).noneMatch(each -> each.contains("secret"));
  }

  @Test
  void theFileOrAnOptionSettlesADecimalMarkAndAnOrderOfDates() throws IOException {
    String unsure = "n;d\n1.200;01/02/2024\n";
    FileOptions german = FileOptions.NONE.withDecimal(DecimalMark.COMMA).withDates(DateOrder.DMY);

    assertThat(create(unsure).columns()).isEqualTo("n STRING, d STRING");
    assertThat(create(unsure, german).rows()).containsExactly("1200|2024-02-01");
    assertThat(create("d\tn\n06.03.2024\t1.200\n").rows()).containsExactly("2024-03-06|1.200");
    assertThat(create("a;b\n1,234;0,5\n").rows()).containsExactly("1.234|0.5");
    assertThat(create("a;b\n1.10;0,5\n").columns()).isEqualTo("a STRING, b DECIMAL(18,1)");
    assertThat(create("a,b\n13/01/2024,01/13/2024\n").columns()).isEqualTo("a DATE, b STRING");
  }

  @Test
  void aNullMarkerLeavesAColumnItsType() throws IOException {
    FileOptions marked =
        new FileOptions(null, null, null, null, "NA", null, null, null, null, null, null);

    Created table = create("n,s\nNA,NA\n\"NA\",\"NA\"\n3,x\n", marked);

    assertThat(table.columns()).isEqualTo("n BIGINT, s STRING");
    assertThat(table.rows()).containsExactly("null|null", "null|NA", "3|x");
  }

  @Test
  void whatIsLeftOutOrLooksOutOfPlaceIsNamed() throws IOException {
    assertThat(create("Sales\n\nitem,n,note\npen,1,\nTotal,1,\n").warnings())
        .containsExactly(
            "The lines up to line 1 were taken for a title, and left out.",
            "Line 5 looks like a row of totals, and is a row of the table.",
            "The column \"note\" is text, because it has no values.");
    assertThat(create(names(30) + "\n").warnings())
        .hasSize(20)
        .last()
        .asString()
        .contains("11 more");
  }

  @Test
  void jsonKeepsItsOwnTypesAndNesting() throws IOException {
    Created table =
        create(
            """
            {"zip":"01067","n":"12","mixed":1.50,"tags":[],"at":{"x":1},"none":{}}
            {"mixed":"a","tags":[1,null],"at":{"y":[{"ok":true}]},"late":12345678901234567890}
            """);

    assertThat(table.columns())
        .isEqualTo(
            "zip STRING, n STRING, mixed STRING, tags ARRAY<BIGINT>, at STRUCT<x: BIGINT, y: ARRAY<STRUCT<ok: BOOLEAN>>>, none MAP<STRING, STRING>, late DECIMAL(38,0)");
    assertThat(table.rows())
        .containsExactly(
            "01067|12|1.50|[]|{\"x\":\"1\"}|{}|null",
            "null|null|a|[\"1\",null]|{\"y\":[{\"ok\":\"true\"}]}|null|12345678901234567890");
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = "=>",
      quoteCharacter = '`',
      textBlock =
          """
      ``                                => The file is empty
      1,ana~2,bo                        => Line 1: "1" could be a column's name, or a value
      id,ID~1,2                         => The name "ID" is there twice
      id,id~1,2                         => as with the option columns=#2=other
      ,name~0,ana                       => add the option columns=#1=name
      Details,,Values~id,name,n~1,a,2   => Line 2: cell 2, "name", has no name
      id,_deleted~1,true                => The name "_deleted" is reserved
      id,name~1,a~2~3,c                 => Line 3: the row ends before the column "name"
      id,name~1,a~id,name               => Line 3: the header is repeated
      name~Smith, J~Doe, A              => Line 1: this could be a title above a table
      a;b,c~x;y,z                       => delimiter=comma or delimiter=semicolon
      {"a":1}~{"a":{"b":1}}             => Line 2: the field "a" has another shape than on line 1
      // Note~{"a":1,"b":2}             => JSON must start with
      {"a":{"":1}}                      => is empty
      {"a.b":1,"a":{"b":2}}             => also the path of a nested field
      """)
  void aFileThatMakesNoSureTableIsRefusedWithTheCause(String file, String message) {
    assertThatThrownBy(() -> create(file.replace('~', '\n')))
        .isInstanceOf(JunctionException.class)
        .hasMessageContaining(message);
  }

  @Test
  void utf16WithoutAMarkIsNamedAsTheCause() {
    assertThatThrownBy(() -> TypedRows.create("id,n\n1,2\n".getBytes(UTF_16LE), FileOptions.NONE))
        .hasMessageContaining("encoding=utf-16le");
  }

  @Test
  void theOptionsThatThoseMessagesNameSettleIt() throws IOException {
    FileOptions none = FileOptions.NONE;

    assertThat(create("land,2023\nde,1\n", none.withHeader(true)).columns())
        .isEqualTo("land STRING, 2023 BIGINT");
    assertThat(create("1;ana\n2;bo\n", none.withHeader(false).withColumns("id,name")).rows())
        .containsExactly("1|ana", "2|bo");
    assertThat(create(",name\n0,ana\n", none.withColumns("#1=id")).columns())
        .isEqualTo("id BIGINT, name STRING");
    assertThat(create("name\nSmith, J\nDoe, A\n", none.withDelimiter(Delimiter.TAB)).rows())
        .containsExactly("Smith, J", "Doe, A");
    assertThat(create("People\nid,name\n1,a\n", none.withDelimiter(Delimiter.COMMA)).rows())
        .containsExactly("1|a");
  }

  @Test
  void theColumnsAndTheirNestingAreLimited() {
    assertThatThrownBy(() -> create(names(1001))).hasMessageContaining("over 1000 columns");
    assertThatThrownBy(() -> create("{\"a\":".repeat(30) + "1" + "}".repeat(30)))
        .hasMessageContaining("over 20 deep");
  }

  @Test
  void aPreviewHasTheFirstRowsAndCountsAll() throws IOException {
    byte[] file = ("{\"id\":1}\n".repeat(29) + "{\"id\":2,\"n\":0.50}").getBytes(UTF_8);
    SizeLimit limit = SizeLimit.of(LoadMode.CREATE);

    Preview preview =
        Preview.of(NewTable.infer(TypedRows.open(file, FileOptions.NONE, limit, true)));

    QueryResult result = preview.result();
    assertThat(result.columns())
        .containsExactly(
            new QueryResult.Column("id", "BIGINT"), new QueryResult.Column("n", "DECIMAL(18,2)"));
    assertThat(result.rows()).hasSize(20).map(Json::write).containsOnly("[\"1\",null]");
    assertThat(result.totalRows()).isEqualTo(30);
    assertThat(result.truncated()).isTrue();
  }

  private static String names(int count) {
    return IntStream.range(0, count).mapToObj(i -> "c" + i).collect(joining(","));
  }

  private static String column(String cells) {
    return Stream.of(cells.split("~", -1))
        .map(cell -> "\"" + cell + "\",x\n")
        .collect(joining("", "v,x\n", ""));
  }

  private static List<String> rows(String values) {
    return Stream.of(values.split("~", -1)).map(value -> value + "|x").toList();
  }

  private static Created create(String file) throws IOException {
    return create(file, FileOptions.NONE);
  }

  private static Created create(String file, FileOptions options) throws IOException {
    return TypedRows.create(file.getBytes(UTF_8), options);
  }
}
