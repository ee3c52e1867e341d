package io.junction.service.load;

import static java.util.Objects.requireNonNull;

import io.junction.contract.QueryResult;
import java.io.IOException;
import java.util.List;

/**
 * What a new table would hold.
 *
 * @param result its columns and first rows
 */
public record Preview(QueryResult result, List<String> warnings) {
  /** Reads every row as the load does, so that it refuses the same files. */
  static Preview of(NewTable table) throws IOException {
    Chunks chunks = new Chunks((chunk, number) -> {});
    FirstRows first = new FirstRows();
    first.read(
        table.file(),
        table.schema(),
        List.of(),
        (line, named, values) -> chunks.add(CellTexts.ofRow(named, values)));
    chunks.finish();
    return new Preview(requireNonNull(first.result()), table.warnings());
  }

  /** How many it would have in all. */
  public long rows() {
    return requireNonNull(result.totalRows());
  }
}
