package io.junction.chaos;

import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/**
 * A row of a workload table.
 *
 * @param marks the ids of the writes that touched it, once for each landing
 */
record TableRow(int slot, long total, List<Integer> marks) {
  static final String COLUMNS = "slot, total, marks";

  /** Reads {@link #COLUMNS} from text such as {@code 1|30| 4 17}. */
  static TableRow parse(String text) {
    String[] columns = text.split("\\|", -1);
    Stream<String> marks = Arrays.stream(columns[2].split(" ", -1)).filter(mark -> !mark.isEmpty());
    List<Integer> ids = marks.map(Integer::valueOf).toList();
    return new TableRow(Integer.parseInt(columns[0]), Long.parseLong(columns[1]), ids);
  }
}
