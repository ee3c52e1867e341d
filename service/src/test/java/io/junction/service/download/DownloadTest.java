package io.junction.service.download;

import static io.junction.contract.ResultFormat.CSV;
import static io.junction.contract.ResultFormat.JSONL;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.junction.contract.Json;
import io.junction.contract.ResultFormat;
import java.io.ByteArrayOutputStream;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class DownloadTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "=1+1",
        "+49 30",
        "-5",
        "@SUM(A1)",
        "\tx",
        "\rx",
        "\nx",
        "  =1",
        "\u00A0=1",
        "\uFEFF=1",
        "＝1",
        "'=1",
        "''-1"
      })
  void textLikeAFormulaGetsAnApostrophe(String text) {
    String[] lines = oneText(text, text).text(CSV).split("\r\n", -1);

    assertThat(lines[0].replace("\"", "")).isEqualTo("'" + text);
    assertThat(lines[1]).isEqualTo("\"'" + text + "\"");
  }

  @ParameterizedTest
  @ValueSource(strings = {"a=1", "'quoted'", " padded ", "007", "NULL", "\\N", "a;b", "😀"})
  void otherTextIsOnlyQuoted(String text) {
    assertThat(oneText("t", text).text(CSV)).isEqualTo("t\r\n\"" + text + "\"\r\n");
  }

  @Test
  void nullIsTheOnlyEmptyCell() {
    Pages result =
        new Pages()
            .column("count(1)", "STRING")
            .column("a;b", "STRING")
            .column("x, y", "BINARY")
            .page("[[null, \"\", null], [\"\", null, \"\"], [\"a\\\"b\", \"1,\\n2\", \"+w==\"]]");

    assertThat(result.text(CSV).split("\r\n", -1))
        .containsExactly(
            "count(1),\"a;b\",\"x, y\"", ",\"\",", "\"\",,\\x", "\"a\"\"b\",\"1,\n2\",\\xfb", "");
  }

  @Test
  void numbersStayNumbersWithAllTheirDigits() {
    Pages result =
        new Pages()
            .column("i", "INT")
            .column("b", "BIGINT")
            .column("n", "DECIMAL(38,10)")
            .column("d", "DOUBLE")
            .column("v", "VARIANT")
            .page(
                """
                [[-1, "-9223372036854775808", "-0.0000000010", -0.0, "-5"],
                 [0, "9007199254740993", "1234567890123456789012345678.1234567890", "-Infinity", "null"]]
                """);

    assertThat(result.text(CSV).lines())
        .containsExactly(
            "i,b,n,d,v",
            "-1,-9223372036854775808,-0.0000000010,-0.0,-5",
            "0,9007199254740993,1234567890123456789012345678.1234567890,-Infinity,null");
  }

  @Test
  void timesAndNestedValuesAreSpelledAsInAPage() {
    Pages result =
        new Pages()
            .column("t", "TIMESTAMP")
            .column("d", "DATE")
            .column("a", "ARRAY<STRING>")
            .page("[[\"2026-01-31T10:00:00.000001Z\", \"-0001-01-01\", [\"=1\", null]]]");

    assertThat(result.text(CSV).lines())
        .containsExactly("t,d,a", "2026-01-31T10:00:00.000001Z,'-0001-01-01,\"[\"\"=1\"\",null]\"");
  }

  @Test
  void jsonLinesLoseNoColumnToARepeatedName() {
    Pages result =
        new Pages()
            .column("id", "BIGINT")
            .column("ID", "STRING")
            .column("id_2", "VARIANT")
            .column("id", "DOUBLE")
            .page("[[\"9007199254740993\", \"=1\", \"{\\\"a\\\":1.50}\", -0.0]]")
            .page("[[null, \"\", null, \"NaN\"]]");

    assertThat(result.text(JSONL))
        .isEqualTo(
            """
            {"id":"9007199254740993","ID_3":"=1","id_2":{"a":1.50},"id_4":-0.0}
            {"id":null,"ID_3":"","id_2":null,"id_4":"NaN"}
            """);
  }

  @Test
  void aResultWithoutRowsHasItsHeader() {
    Pages empty = new Pages().column("id", "INT").page("[]");

    assertThat(empty.text(CSV)).isEqualTo("id\r\n");
    assertThat(empty.text(JSONL)).isEmpty();
  }

  @ParameterizedTest
  @EnumSource(ResultFormat.class)
  void aPartReadsOnePageAndAResultThatExpiresNeverEnds(ResultFormat format) {
    Pages result = threePages();
    Download download = result.download(format);
    ByteArrayOutputStream sent = new ByteArrayOutputStream();

    download.writeNext(sent);
    download.writeNext(sent);
    assertThat(result.reads).isEqualTo(2);
    result.expired = true;

    assertThatThrownBy(() -> download.writeNext(sent)).hasMessageContaining("expired");
    assertThat(download.hasMore()).isTrue();
    download.close();
    // Parquet's mark is at the start of a file, and at the end of a whole one.
    assertThat(sent.toString(ISO_8859_1).lastIndexOf("PAR1")).isLessThan(1);
  }

  @ParameterizedTest
  @EnumSource(ResultFormat.class)
  void theMeasuredLengthIsThatOfTheFile(ResultFormat format) {
    Download download = threePages().download(format);

    long length = download.measure();

    assertThat(Pages.rest(download)).hasSize((int) length).isEqualTo(threePages().bytes(format));
  }

  @Test
  void theFilesNameHasNobodysTextAndShowsATruncation() {
    Pages result = oneText("../\"\r\nx", "x");
    assertThat(result.download(CSV).fileName()).isEqualTo("result-" + Pages.ID + ".csv");

    result.truncated = true;
    assertThat(result.download(JSONL).fileName())
        .isEqualTo("result-" + Pages.ID + "-truncated.jsonl");
  }

  private static Pages oneText(String name, String text) {
    return new Pages().column(name, "STRING").page(Json.write(List.of(List.of(text))));
  }

  private static Pages threePages() {
    return new Pages().column("s", "STRING").page("[[\"é\"]]").page("[[null]]").page("[[\"c\"]]");
  }
}
