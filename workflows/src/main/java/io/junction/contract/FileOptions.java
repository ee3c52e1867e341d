package io.junction.contract;

import org.jspecify.annotations.Nullable;

/**
 * How to read an uploaded file where its content does not tell. Null leaves it to the content.
 *
 * @param encoding a charset's name; a byte-order mark overrides it, and the default is UTF-8
 * @param nullText what stands for NULL in a CSV file, outside quotes
 */
public record FileOptions(
    @Nullable Format format,
    @Nullable String encoding,
    @Nullable DecimalMark decimal,
    @Nullable DateOrder dates,
    @Nullable String nullText) {

  public static final FileOptions NONE = new FileOptions(null, null, null, null, null);

  /** The largest file, in bytes. */
  public static final long LARGEST_BYTES = 100L << 20;

  /** The kinds of file. */
  public enum Format implements Coded {
    CSV,
    JSONL
  }

  /** What stands before a number's fraction. */
  public enum DecimalMark implements Coded {
    POINT,
    COMMA
  }

  /** Whether the day or the month comes first in a date that ends with its year. */
  public enum DateOrder implements Coded {
    DMY,
    MDY
  }

  public static JunctionException tooLarge() {
    return new JunctionException(
        ErrorCode.TOO_LARGE, "The file is over 100 MiB. Split it, and load the parts one by one.");
  }
}
