package io.junction.service.load;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import org.apache.iceberg.types.Types;

/** Takes a file's rows as its reader finds them. */
interface FileRows {
  /** The column that a name in the file stands for. Refuses a name that stands for none. */
  Types.NestedField named(String name, long line);

  /** Declares a column of the file, and gives its position in a row. */
  int column(Types.NestedField column);

  /** A line above the header, which is not loaded. */
  default void title(long line) {}

  /** One row. It may be shorter than the columns, and a missing node is a value left out. */
  void row(long line, List<JsonNode> cells);
}
