package io.junction.contract;

import com.fasterxml.jackson.annotation.JsonFormat;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.annotation.JsonDeserialize;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The answer of {@code GET /v1/tables/{name}/rows}.
 *
 * @param order every column, in the order that sorts the rows; a leading minus descends
 * @param next the path of the next page at the same snapshot, or null on the last
 */
public record RowPage(
    @JsonFormat(shape = JsonFormat.Shape.STRING) @Nullable Long snapshotId,
    List<String> order,
    long offset,
    List<QueryResult.Column> columns,
    @JsonDeserialize(contentUsing = ResultValues.RowReader.class) List<List<JsonNode>> rows,
    @Nullable String next) {}
