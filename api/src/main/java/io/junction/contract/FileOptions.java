package io.junction.contract;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonInclude.Include;
import org.jspecify.annotations.Nullable;

/**
 * How to read an uploaded file where its content does not tell. Null leaves it to the content.
 *
 * <p>This record's JSON is part of the hash that is stored with an idempotency key. So a field that
 * is added must be left out while it is null, or a load that is sent again would conflict.
 *
 * @param encoding a charset's name; a byte-order mark overrides it, and the default is UTF-8
 * @param nullText what stands for NULL in a CSV file, outside quotes
 * @param header whether a CSV file has a row of names, which is the default
 * @param columns one CSV line: either a name for each of the file's columns, or entries such as
 *     {@code Old name=new} and {@code #1=id}. The name {@code -} skips a column
 */
public record FileOptions(
    @Nullable Format format,
    @Nullable String encoding,
    @Nullable DecimalMark decimal,
    @Nullable DateOrder dates,
    @Nullable String nullText,
    @JsonInclude(Include.NON_NULL) @Nullable Quote quote,
    @JsonInclude(Include.NON_NULL) @Nullable Escape escape,
    @JsonInclude(Include.NON_NULL) @Nullable Binary binary,
    @JsonInclude(Include.NON_NULL) @Nullable Delimiter delimiter,
    @JsonInclude(Include.NON_NULL) @Nullable Boolean header,
    @JsonInclude(Include.NON_NULL) @Nullable String columns) {

  public static final FileOptions NONE =
      new FileOptions(null, null, null, null, null, null, null, null, null, null, null);

  /** The largest file, in bytes. */
  public static final long MAX_BYTES = 2L << 30;

  /** The largest whose rows go through Spark, as those of an upsert and of a new table do. */
  public static final long MAX_BYTES_FOR_SPARK = 100L << 20;

  /** The kinds of file. The first two may be packed with gzip. */
  public enum Format implements Coded {
    CSV,
    JSONL,
    PARQUET
  }

  /** What separates the cells of a CSV file. */
  public enum Delimiter implements Coded {
    COMMA,
    SEMICOLON,
    TAB,
    BAR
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

  /** The mark that may enclose a CSV cell. */
  public enum Quote implements Coded {
    DOUBLE,
    SINGLE,
    NONE
  }

  /** Whether a backslash in a CSV cell starts an escape, as in a database's export. */
  public enum Escape implements Coded {
    BACKSLASH,
    NONE
  }

  /** How bytes are spelled. */
  public enum Binary implements Coded {
    BASE64,
    HEX
  }

  public FileOptions withDecimal(DecimalMark mark) {
    return new FileOptions(
        format, encoding, mark, dates, nullText, quote, escape, binary, delimiter, header, columns);
  }

  public FileOptions withDates(DateOrder order) {
    return new FileOptions(
        format, encoding, decimal, order, nullText, quote, escape, binary, delimiter, header,
        columns);
  }

  public FileOptions withQuote(Quote mark) {
    return new FileOptions(
        format, encoding, decimal, dates, nullText, mark, escape, binary, delimiter, header,
        columns);
  }

  public FileOptions withEscape(Escape style) {
    return new FileOptions(
        format, encoding, decimal, dates, nullText, quote, style, binary, delimiter, header,
        columns);
  }

  public FileOptions withBinary(Binary spelling) {
    return new FileOptions(
        format, encoding, decimal, dates, nullText, quote, escape, spelling, delimiter, header,
        columns);
  }

  public FileOptions withDelimiter(Delimiter mark) {
    return new FileOptions(
        format, encoding, decimal, dates, nullText, quote, escape, binary, mark, header, columns);
  }

  public FileOptions withHeader(boolean present) {
    return new FileOptions(
        format, encoding, decimal, dates, nullText, quote, escape, binary, delimiter, present,
        columns);
  }

  public FileOptions withColumns(String entries) {
    return new FileOptions(
        format, encoding, decimal, dates, nullText, quote, escape, binary, delimiter, header,
        entries);
  }

  public static long maxBytes(LoadMode mode) {
    return mode == LoadMode.UPSERT || mode == LoadMode.CREATE ? MAX_BYTES_FOR_SPARK : MAX_BYTES;
  }

  /** The refusal of a file that is over the limit of its mode. */
  public static JunctionException tooLarge(LoadMode mode) {
    return switch (mode) {
      case APPEND, REPLACE -> tooLarge("2 GiB");
      case UPSERT -> tooLarge("100 MiB, which is the limit for an upsert");
      case CREATE ->
          new JunctionException(
              ErrorCode.TOO_LARGE,
              "The file is over 100 MiB, which is the limit for a new table. Create the table from a part of it, and append the rest.");
    };
  }

  /** The same where it has to go through Spark. The reason is a clause. */
  public static JunctionException tooLargeForSpark(String reason) {
    return tooLarge("100 MiB, which is the limit for a load through Spark, and " + reason);
  }

  private static JunctionException tooLarge(String limit) {
    return new JunctionException(
        ErrorCode.TOO_LARGE,
        "The file is over " + limit + ". Split it, and load the parts one by one.");
  }
}
