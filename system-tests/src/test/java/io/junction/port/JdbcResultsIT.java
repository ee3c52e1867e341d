package io.junction.port;

import static io.junction.port.JdbcDriver.query;
import static io.junction.port.JdbcDriver.rows;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.junction.contract.Tenancy;
import io.junction.lab.Lake;
import io.junction.lab.SideBySide;
import io.junction.lab.SystemTest;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.Date;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Timestamp;
import java.sql.Types;
import java.util.List;
import java.util.stream.IntStream;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What the stock JDBC drivers read through the SQL port: values, pages and metadata. */
@SystemTest
@SideBySide
class JdbcResultsIT {
  /** A value of {@link Types#OTHER} is compared as text, since its class is the driver's. */
  private record Value(String sql, int type, Object expected) {}

  private static final List<Value> VALUES =
      List.of(
          new Value("true", Types.BOOLEAN, true),
          new Value("-128Y", Types.TINYINT, (byte) -128),
          new Value("32767S", Types.SMALLINT, (short) 32767),
          new Value("-2147483648", Types.INTEGER, Integer.MIN_VALUE),
          new Value("9007199254740993", Types.BIGINT, 9007199254740993L),
          new Value("0.1F", Types.FLOAT, 0.1),
          new Value("double('-Infinity')", Types.DOUBLE, Double.NEGATIVE_INFINITY),
          new Value(
              "1234567890123456789012345678.0123456780BD",
              Types.DECIMAL,
              new BigDecimal("1234567890123456789012345678.0123456780")),
          new Value("'São 🙂'", Types.VARCHAR, "São 🙂"),
          new Value("''", Types.VARCHAR, ""),
          new Value("X'00FF80'", Types.BINARY, new byte[] {0, -1, -128}),
          new Value("DATE'2026-01-31'", Types.DATE, Date.valueOf("2026-01-31")),
          new Value(
              "TIMESTAMP'2026-01-31 10:00:00.000001+02:00'",
              Types.TIMESTAMP,
              Timestamp.valueOf("2026-01-31 08:00:00.000001")),
          new Value(
              "TIMESTAMP_NTZ'1969-12-31 23:59:59.5'",
              Types.TIMESTAMP,
              Timestamp.valueOf("1969-12-31 23:59:59.5")),
          new Value("INTERVAL '-1-2' YEAR TO MONTH", Types.OTHER, "-1-2"),
          new Value("INTERVAL '1 02:03:04.5' DAY TO SECOND", Types.OTHER, "1 02:03:04.500000000"),
          new Value("array(1, NULL)", Types.ARRAY, "[1,null]"),
          new Value("map('a', 1)", Types.JAVA_OBJECT, "{\"a\":1}"),
          new Value("named_struct('a', 1, 'b', 'x')", Types.STRUCT, "{\"a\":1,\"b\":\"x\"}"),
          new Value("parse_json('{\"a\": [1]}')", Types.VARCHAR, "{\"a\":[1]}"));

  Lake lake;

  @ParameterizedTest
  @EnumSource
  void everyTypeArrivesWithItsValueOrAsNull(JdbcDriver driver) throws SQLException {
    String columns =
        VALUES.stream().map(value -> "if(id = 0, " + value.sql + ", NULL)").collect(joining(", "));
    SoftAssertions softly = new SoftAssertions();
    try (Connection connection = driver.connect(lake);
        Statement statement = connection.createStatement();
        ResultSet result =
            statement.executeQuery("SELECT " + columns + ", NULL FROM range(2) ORDER BY id")) {
      ResultSetMetaData metadata = result.getMetaData();
      assertThat(result.next()).isTrue();
      for (int i = 1; i <= VALUES.size(); i++) {
        Value value = VALUES.get(i - 1);
        softly.assertThat(metadata.getColumnType(i)).as(value.sql).isEqualTo(value.type);
        Object read = value.type == Types.OTHER ? result.getString(i) : result.getObject(i);
        softly.assertThat(read).as(value.sql).isEqualTo(value.expected);
        if (value.type == Types.DECIMAL) {
          softly
              .assertThat(metadata.getPrecision(i) + "," + metadata.getScale(i))
              .isEqualTo("38,10");
        }
      }
      assertThat(result.next()).isTrue();
      for (int i = 1; i <= VALUES.size() + 1; i++) {
        softly.assertThat(result.getObject(i)).as(metadata.getColumnName(i)).isNull();
      }
      assertThat(result.next()).isFalse();
    }
    softly.assertAll();
  }

  @ParameterizedTest
  @EnumSource
  void pagesOfAnySizeGiveEveryRowOnce(JdbcDriver driver) throws SQLException {
    List<String> all =
        IntStream.range(0, 2500)
            .mapToObj(id -> id + "|" + (id % 7 == 0 ? "NULL" : id % 7))
            .toList();
    try (Connection connection = driver.connect(lake);
        Statement statement =
            connection.createStatement(
                ResultSet.TYPE_SCROLL_INSENSITIVE, ResultSet.CONCUR_READ_ONLY)) {
      statement.setFetchSize(333);
      ResultSet result =
          statement.executeQuery("SELECT id, nullif(id % 7, 0) FROM range(0, 2500, 1, 1)");
      for (int id = 0; id < all.size(); id++) {
        assertThat(result.next()).isTrue();
        assertThat(result.getInt("id")).isEqualTo(id);
      }
      assertThat(result.next()).isFalse();
      result.beforeFirst();
      result.setFetchSize(10_000);
      assertThat(rows(result)).isEqualTo(all);

      ResultSet empty = statement.executeQuery("SELECT 1 AS one WHERE false");
      assertThat(empty.getMetaData().getColumnLabel(1)).isEqualTo("one");
      assertThat(rows(empty)).isEmpty();
    }
  }

  @ParameterizedTest
  @EnumSource
  void theUrlSetsTheSchemaAndTheTimeZone(JdbcDriver driver) throws SQLException {
    lake.ok("CREATE SCHEMA sales");
    String address = lake.worker().sqlAddress() + "/sales?spark.sql.session.timeZone=Asia/Tokyo";
    try (Connection connection = driver.connect(address, Lake.OWNER, lake.token())) {
      assertThat(query(connection, "SELECT current_database(), timestamp_seconds(0)"))
          .containsExactly("sales|1970-01-01 09:00:00.0");
      connection.setSchema("default");
      assertThat(connection.getSchema()).isEqualTo("default");
      connection.setClientInfo("ApplicationName", "a browser");
      assertThat(connection.isValid(10)).isTrue();
    }
  }

  @ParameterizedTest
  @EnumSource
  void metadataListsOnlyWhatTheUserMaySee(JdbcDriver driver) throws SQLException {
    lake.ok(
        "CREATE SCHEMA sales",
        "CREATE SCHEMA hr",
        "CREATE TABLE sales.orders (id BIGINT NOT NULL COMMENT 'The key', total DECIMAL(9, 2))",
        "CREATE TABLE sales.margins (id BIGINT)",
        "CREATE TABLE hr.salaries (id BIGINT)",
        "CREATE VIEW sales.recent AS SELECT id FROM sales.orders");
    for (String name : List.of("main.sales.orders", "main.sales.recent")) {
      lake.client().access().grant(new Tenancy.Grant("ana", null, "reader", name));
    }
    String[] table = {"TABLE_CAT", "TABLE_SCHEM", "TABLE_NAME", "TABLE_TYPE"};

    SoftAssertions softly = new SoftAssertions();
    try (Connection owner = driver.connect(lake);
        Connection ana = driver.connect(lake.worker().sqlAddress(), "ana", lake.token())) {
      softly
          .assertThat(
              rows(owner.getMetaData().getTables("", "s_les", "%", new String[] {"TABLE"}), table))
          .containsExactly("main|sales|margins|TABLE", "main|sales|orders|TABLE");

      DatabaseMetaData metadata = ana.getMetaData();
      softly.assertThat(metadata.getDatabaseProductName()).isNotBlank();
      softly.assertThat(rows(metadata.getCatalogs())).containsExactly("main");
      softly
          .assertThat(rows(metadata.getSchemas(), "TABLE_SCHEM"))
          .contains("default", "sales")
          .doesNotContain("hr");
      softly
          .assertThat(rows(metadata.getTables(null, null, "%", null), table))
          .filteredOn(row -> !row.contains("information_schema"))
          .containsExactly("main|sales|orders|TABLE", "main|sales|recent|VIEW");
      softly
          .assertThat(
              rows(
                  metadata.getColumns("main", "sales", "%s", "%"),
                  "TABLE_NAME",
                  "COLUMN_NAME",
                  "ORDINAL_POSITION",
                  "DATA_TYPE",
                  "IS_NULLABLE"))
          .containsExactly(
              "orders|id|1|" + Types.BIGINT + "|NO", "orders|total|2|" + Types.DECIMAL + "|YES");
      softly
          .assertThat(
              rows(
                  metadata.getColumns(null, "%", "orders", "total"),
                  "COLUMN_SIZE",
                  "DECIMAL_DIGITS"))
          .containsExactly("9|2");
      softly
          .assertThat(rows(metadata.getColumns(null, null, "orders", "id"), "REMARKS"))
          .containsExactly("The key");
      softly.assertThat(rows(metadata.getColumns(null, "hr", "salaries", null))).isEmpty();
      softly.assertThat(rows(metadata.getPrimaryKeys(null, "sales", "orders"))).isEmpty();
      softly.assertThat(rows(metadata.getImportedKeys(null, "sales", "orders"))).isEmpty();
      softly.assertThat(rows(metadata.getTableTypes())).containsExactly("TABLE", "VIEW");
      softly.assertThat(rows(metadata.getTypeInfo(), "TYPE_NAME")).contains("BIGINT", "STRING");
      softly
          .assertThat(rows(metadata.getFunctions(null, null, "%re%"), "FUNCTION_NAME"))
          .contains("repeat")
          .doesNotContain("reflect");
      softly
          .assertThat(query(ana, "SHOW CREATE TABLE `sales`.`orders`"))
          .singleElement()
          .asString()
          .contains("total DECIMAL(9,2)");
    }
    softly.assertAll();
  }
}
