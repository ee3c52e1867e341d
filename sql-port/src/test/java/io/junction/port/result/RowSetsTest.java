package io.junction.port.result;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import io.junction.contract.Json;
import io.junction.contract.QueryResult;
import java.nio.ByteBuffer;
import java.time.ZoneId;
import java.util.List;
import org.apache.hive.service.rpc.thrift.TColumn;
import org.apache.hive.service.rpc.thrift.TI32Column;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RowSetsTest {
  private static final ZoneId BERLIN = ZoneId.of("Europe/Berlin");

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          TIMESTAMP | "2026-07-01T10:00:00.000010Z" | 2026-07-01 12:00:00.00001
          TIMESTAMP | "2026-01-01T23:00:00Z" | 2026-01-02 00:00:00
          TIMESTAMP_NTZ | "2026-03-29T02:30:00" | 2026-03-29 02:30:00
          DECIMAL(38,10) | "0.0000000010" | 0.0000000010
          INTERVAL YEAR TO MONTH | "P-1Y-2M" | -1-2
          INTERVAL MONTH | "P-2M" | -0-2
          INTERVAL YEAR | "P0D" | 0-0
          INTERVAL DAY TO SECOND | "PT-26H-3M-4.5S" | -1 02:03:04.500000000
          INTERVAL SECOND | "PT-0.000001S" | -0 00:00:00.000001000
          INTERVAL | "P1M2DT3S" | P1M2DT3S
          TIME(6) | "10:00:00" | 10:00:00
          STRING COLLATE UTF8_LCASE | "a" | a
          VARIANT | "{\\"a\\":1}" | {"a":1}
          ARRAY<BIGINT> | ["9007199254740993", null] | [9007199254740993,null]
          ARRAY<DOUBLE> | [1.5, "NaN"] | [1.5,"NaN"]
          ARRAY<VARIANT> | ["{\\"a\\":1}"] | [{"a":1}]
          MAP<STRING, DECIMAL(4,2)> | {"a\\"": "1.50"} | {"a\\"":1.50}
          MAP<INT, ARRAY<STRING>> | [{"key": 1, "value": ["2"]}] | {"1":["2"]}
          STRUCT<> | {} | {}
          STRUCT<`a>: ``b`: BIGINT NOT NULL COMMENT 'it\\'s, >', t: ARRAY<TIMESTAMP> NOT NULL> | {"a": "1", "t": ["2026-01-01T00:00:00Z"]} | {"a":1,"t":["2026-01-01 01:00:00"]}
          STRUCT<unreadable | {"a": "1"} | {"a":"1"}
          """)
  void aValueBecomesTheTextThatClientsParse(String type, String json, String text) {
    assertThat(column(type, "[" + json + "]").getStringVal().getValues()).containsExactly(text);
  }

  @Test
  void numbersKeepTheirDigits() {
    assertThat(column("BIGINT", "[\"-9223372036854775808\"]").getI64Val().getValues())
        .containsExactly(Long.MIN_VALUE);
    assertThat(column("DOUBLE", "[4.9E-324, \"NaN\", \"-Infinity\", 2]").getDoubleVal().getValues())
        .containsExactly(Double.MIN_VALUE, Double.NaN, Double.NEGATIVE_INFINITY, 2.0);
    assertThat(column("BINARY", "[\"AP8=\"]").getBinaryVal().getValues())
        .containsExactly(ByteBuffer.wrap(new byte[] {0, -1}));
  }

  @Test
  void aNullIsABitAndAFiller() {
    TI32Column column = column("INT", "[null, 1, 2, 3, 4, 5, 6, 7, 8, null]").getI32Val();
    assertThat(column.getValues()).hasSize(10);
    assertThat(column.getNulls()).containsExactly(1, 2);
  }

  @Test
  void rowsWithoutColumnsAreNotLostInSilence() {
    assertThatThrownBy(() -> new RowSets(List.of(), BERLIN).of(0, List.of(List.of())))
        .hasMessageContaining("no columns");
  }

  private static TColumn column(String type, String values) {
    List<List<JsonNode>> rows =
        Json.read(values, JsonNode.class).valueStream().map(value -> List.of(value)).toList();
    RowSets sets = new RowSets(List.of(new QueryResult.Column("c", type)), BERLIN);
    return sets.of(0, rows).getColumns().get(0);
  }
}
