package io.junction.service.load;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import org.apache.iceberg.types.Types;

/** Takes a file's rows as its reader finds them. */
interface FileRows {
  /** Declares a column of the file, and gives its position in a row. */
  int column(Types.NestedField column);

  /** One row. It may be shorter than the columns, and a missing node is a value left out. */
  void row(long line, List<JsonNode> cells);
}
