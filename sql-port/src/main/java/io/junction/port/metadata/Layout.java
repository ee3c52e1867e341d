package io.junction.port.metadata;

import com.fasterxml.jackson.databind.JsonNode;
import io.junction.contract.QueryResult;
import io.junction.port.result.ListedRows;
import io.junction.service.result.Rows;
import java.util.List;
import java.util.stream.Stream;

/** The columns that {@link java.sql.DatabaseMetaData} gives each result. The rest are strings. */
enum Layout {
  CATALOGS("TABLE_CAT"),
  SCHEMAS("TABLE_SCHEM TABLE_CATALOG"),
  TABLE_TYPES("TABLE_TYPE"),
  TABLES(
      """
      TABLE_CAT TABLE_SCHEM TABLE_NAME TABLE_TYPE REMARKS TYPE_CAT TYPE_SCHEM TYPE_NAME
      SELF_REFERENCING_COL_NAME REF_GENERATION"""),
  COLUMNS(
      """
      TABLE_CAT TABLE_SCHEM TABLE_NAME COLUMN_NAME DATA_TYPE:INT TYPE_NAME COLUMN_SIZE:INT
      BUFFER_LENGTH:INT DECIMAL_DIGITS:INT NUM_PREC_RADIX:INT NULLABLE:INT REMARKS COLUMN_DEF
      SQL_DATA_TYPE:INT SQL_DATETIME_SUB:INT CHAR_OCTET_LENGTH:INT ORDINAL_POSITION:INT IS_NULLABLE
      SCOPE_CATALOG SCOPE_SCHEMA SCOPE_TABLE SOURCE_DATA_TYPE:SMALLINT IS_AUTOINCREMENT
      IS_GENERATEDCOLUMN"""),
  TYPES(
      """
      TYPE_NAME DATA_TYPE:INT PRECISION:INT LITERAL_PREFIX LITERAL_SUFFIX CREATE_PARAMS
      NULLABLE:SMALLINT CASE_SENSITIVE:BOOLEAN SEARCHABLE:SMALLINT UNSIGNED_ATTRIBUTE:BOOLEAN
      FIXED_PREC_SCALE:BOOLEAN AUTO_INCREMENT:BOOLEAN LOCAL_TYPE_NAME MINIMUM_SCALE:SMALLINT
      MAXIMUM_SCALE:SMALLINT SQL_DATA_TYPE:INT SQL_DATETIME_SUB:INT NUM_PREC_RADIX:INT"""),
  FUNCTIONS("FUNCTION_CAT FUNCTION_SCHEM FUNCTION_NAME REMARKS FUNCTION_TYPE:INT SPECIFIC_NAME"),
  PRIMARY_KEYS("TABLE_CAT TABLE_SCHEM TABLE_NAME COLUMN_NAME KEY_SEQ:INT PK_NAME"),
  FOREIGN_KEYS(
      """
      PKTABLE_CAT PKTABLE_SCHEM PKTABLE_NAME PKCOLUMN_NAME FKTABLE_CAT FKTABLE_SCHEM FKTABLE_NAME
      FKCOLUMN_NAME KEY_SEQ:INT UPDATE_RULE:INT DELETE_RULE:INT FK_NAME PK_NAME DEFERRABILITY:INT""");

  private final String columns;

  Layout(String columns) {
    this.columns = columns;
  }

  Rows of(Iterable<List<JsonNode>> rows) {
    return new ListedRows(
        Stream.of(columns.split("\\s", -1))
            .map(column -> column.split(":", -1))
            .map(parts -> new QueryResult.Column(parts[0], parts.length > 1 ? parts[1] : "STRING"))
            .toList(),
        rows);
  }
}
