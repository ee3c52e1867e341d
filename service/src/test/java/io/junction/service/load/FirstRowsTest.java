package io.junction.service.load;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.assertj.core.api.Assertions.assertThat;

import io.junction.contract.FileOptions;
import io.junction.contract.Json;
import io.junction.contract.LoadMode;
import io.junction.contract.QueryResult;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class FirstRowsTest {
  private static final Type VARIANT = Types.VariantType.get();

  static Stream<Arguments> values() {
    return Stream.of(
        Arguments.of(Types.BooleanType.get(), "'yes'", "true"),
        Arguments.of(Types.IntegerType.get(), "'7'", "7"),
        Arguments.of(Types.LongType.get(), "9007199254740993", "'9007199254740993'"),
        Arguments.of(Types.FloatType.get(), "0.1", "0.1"),
        Arguments.of(Types.DoubleType.get(), "'NaN'", "'NaN'"),
        Arguments.of(Types.DecimalType.of(8, 2), "0.5", "'0.50'"),
        Arguments.of(Types.DateType.get(), "'13/02/2024'", "'2024-02-13'"),
        Arguments.of(
            Types.TimestampType.withZone(), "'2024-02-01 14:30+01'", "'2024-02-01T13:30:00Z'"),
        Arguments.of(
            Types.TimestampType.withoutZone(), "'2024-02-01 14:30'", "'2024-02-01T14:30:00'"),
        Arguments.of(
            Types.UUIDType.get(),
            "'0B9F6A52-7C1E-4D0A-9A55-3F1C2D4E5F60'",
            "'0b9f6a52-7c1e-4d0a-9a55-3f1c2d4e5f60'"),
        Arguments.of(Types.BinaryType.get(), "'SGk='", "'SGk='"),
        Arguments.of(Types.FixedType.ofLength(2), "'SGk='", "'SGk='"),
        Arguments.of(VARIANT, "[1,true]", "'[1,true]'"),
        Arguments.of(Types.ListType.ofOptional(2, VARIANT), "[1,null]", "['1',null]"),
        Arguments.of(
            Types.MapType.ofOptional(2, 3, Types.IntegerType.get(), VARIANT),
            "{'1':2}",
            "[{'key':1,'value':'2'}]"),
        Arguments.of(Types.StructType.of(optional(2, "v", VARIANT)), "{'v':2}", "{'v':'2'}"));
  }

  @ParameterizedTest
  @MethodSource("values")
  void aValueIsSpelledAsInAQuery(Type type, String given, String shown) throws IOException {
    QueryResult result =
        firstRows("{\"c\":" + given.replace('\'', '"') + "}", new Schema(optional(1, "c", type)));

    assertThat(Json.write(result.rows())).isEqualTo("[[" + shown.replace('\'', '"') + "]]");
  }

  @Test
  void theColumnsAreTheFilesInItsOrder() throws IOException {
    Type text = Types.StringType.get();
    Schema table =
        new Schema(optional(1, "a", text), optional(2, "b", text), optional(3, "c", text));

    QueryResult result = firstRows("C,A\n", table);

    assertThat(result.columns()).extracting(QueryResult.Column::name).containsExactly("c", "a");
    assertThat(result.totalRows()).isZero();
  }

  private static QueryResult firstRows(String text, Schema table) throws IOException {
    SourceFile file =
        TypedRows.open(
            text.getBytes(UTF_8), FileOptions.NONE, SizeLimit.of(LoadMode.APPEND), false);
    FirstRows first = new FirstRows();
    first.read(file, table, List.of(), (line, columns, values) -> {});
    return first.result();
  }
}
