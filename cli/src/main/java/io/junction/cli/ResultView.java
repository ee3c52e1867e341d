package io.junction.cli;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.junction.contract.Json;
import io.junction.contract.QueryResult;
import io.junction.contract.Statement;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Prints all pages of a query's result, holding one at a time. */
final class ResultView {
  private static final Pattern NUMERIC =
      Pattern.compile("(TINY|SMALL|BIG)?INT|FLOAT|DOUBLE|DECIMAL.*", Pattern.CASE_INSENSITIVE);

  private ResultView() {}

  static void table(Output out, List<QueryResult.Column> columns, Stream<List<JsonNode>> rows) {
    List<Boolean> numeric =
        columns.stream().map(column -> NUMERIC.matcher(column.type()).matches()).toList();
    TextTable table =
        new TextTable(out, columns.stream().map(QueryResult.Column::name).toList(), numeric::get);
    out.whileOpen(rows)
        .forEachOrdered(row -> table.add(row.stream().map(ResultView::cell).toList()));
    out.line("(" + Output.count(table.finish(), "row") + ")");
  }

  /** The statement as the API gives it, but with every row in its one page. */
  static void json(Output out, Statement query, QueryResult first, Stream<List<JsonNode>> rows) {
    ObjectNode fields = Json.mapper().valueToTree(query);
    fields.remove("result");
    String others = Json.write(fields);
    out.part(others.substring(0, others.length() - 1));
    out.part(",\"result\":{\"columns\":" + Json.write(first.columns()) + ",\"rows\":");
    out.jsonArray(rows);
    out.part(",\"next\":null,\"total_rows\":" + first.totalRows());
    out.line(",\"truncated\":" + first.truncated() + "}}");
  }

  private static String cell(JsonNode value) {
    if (value.isNull()) {
      return "NULL";
    }
    return value.isTextual() ? value.textValue() : Json.write(value);
  }
}
