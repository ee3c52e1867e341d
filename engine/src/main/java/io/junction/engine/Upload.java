package io.junction.engine;

import io.junction.ledger.dataset.Uploads;
import java.util.function.IntFunction;

/**
 * The staged rows of a load, which its statement reads from {@link #VIEW}.
 *
 * @param chunks by number: lines of UTF-8, each a JSON array of rows, each an array of texts
 */
public record Upload(Uploads.Manifest manifest, IntFunction<byte[]> chunks) {
  /** A temporary view hides a table of its name, so it has a name that no table can have. */
  public static final String VIEW = "`upload+rows`";

  /** The SQL for one cell of a staged row, which may be shorter. */
  public static String cell(int index) {
    return "get(cells, " + index + ")";
  }
}
