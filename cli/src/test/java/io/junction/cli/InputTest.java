package io.junction.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.junction.client.Samples;
import io.junction.contract.Parameter;
import io.junction.contract.Parameters;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class InputTest {
  private static final String SQL = "-- café\r\nSELECT '東😀'\r\n";

  @ParameterizedTest
  @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE", "UTF-32LE", "UTF-32BE"})
  void aByteOrderMarkNamesTheEncodingAndIsDropped(String charset) {
    assertThat(read((Character.toString(0xFEFF) + SQL).getBytes(Charset.forName(charset))))
        .isEqualTo(SQL);
  }

  @Test
  void bytesThatAreNotUnicodeAreRefusedWithTheirCause() {
    assertThatThrownBy(() -> read("SELECT\r\n'é'".getBytes(StandardCharsets.ISO_8859_1)))
        .hasMessageContaining("bytes in a.sql that are not text in UTF-8");
    assertThatThrownBy(() -> read(new byte[] {-1, -2, 'a', 0, 'b'}))
        .hasMessageContaining("the encoding that a byte-order mark names");
    assertThatThrownBy(() -> read(new byte[5 << 20])).hasMessageContaining("1 MiB");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      n=-7                    | INT           | -7
      n=2147483648            | BIGINT        | 2147483648
      n=9223372036854775808   | DECIMAL       | 9223372036854775808
      n=1.50                  | DECIMAL       | 1.50
      n=007                   | STRING        | 007
      n=a=b:c                 | STRING        | a=b:c
      n=                      | STRING        | ''
      n=true                  | BOOLEAN       | true
      n=null                  | NULL          |
      n:string=null           | STRING        | null
      :n:date=2026-01-31      | DATE          | 2026-01-31
      n:DECIMAL(10,2)=1       | DECIMAL(10,2) | 1
      """)
  void aParameterHasTheTypeGivenOrThatOfItsSpelling(String option, String type, String value) {
    assertThat(ParameterOptions.parse(List.of(option)).named())
        .isEqualTo(Map.of("n", new Parameter(type, value)));
  }

  @Test
  void numberedParametersArePositional() {
    assertThat(ParameterOptions.parse(List.of("2=b", "1=a")))
        .isEqualTo(Parameters.byPosition(List.of("a", "b")));
    assertThatThrownBy(() -> ParameterOptions.parse(List.of("1=a", "3=c")))
        .hasMessageContaining("2 is missing");
    assertThatThrownBy(() -> ParameterOptions.parse(List.of("1=a", "n=c")))
        .hasMessageContaining("not both");
    assertThatThrownBy(() -> ParameterOptions.parse(List.of("n=a", "n=c")))
        .hasMessageContaining("twice");
  }

  @Test
  void anArgumentThatTheLocaleDamagedIsNotSent(@TempDir Path directory) throws IOException {
    try (FakeShell shell = new FakeShell(directory)) {
      shell.server.answer(Samples.committed(Samples.ID));
      FakeShell.Result result =
          shell.run("sql", "INSERT INTO t VALUES ('caf" + Character.toString(0xFFFD) + "')");

      assertThat(result.exit()).isEqualTo(Exit.USAGE);
      assertThat(result.err()).contains("U+FFFD", "LC_ALL=C.UTF-8");
      assertThat(shell.server.requests()).isEmpty();
    }
  }

  private static String read(byte[] bytes) {
    return SqlText.read(new ByteArrayInputStream(bytes), "a.sql");
  }
}
