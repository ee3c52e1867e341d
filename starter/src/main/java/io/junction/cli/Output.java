package io.junction.cli;

import io.junction.contract.Coded;
import io.junction.contract.Json;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Everything that a command prints passes through here, and is made printable. */
final class Output {
  static final String LOST = "The output was closed, or the disk is full.";

  private final PrintWriter writer;
  private boolean used;

  Output(PrintWriter writer) {
    this.writer = writer;
  }

  boolean used() {
    return used;
  }

  /** Text without a line end. */
  void part(String text) {
    used = true;
    writer.print(Printable.line(text));
  }

  void line(String text) {
    part(text);
    writer.print('\n');
  }

  /** A message that may have several lines. */
  void message(String text) {
    used = true;
    writer.print(Printable.block(text, 2) + "\n");
    writer.flush();
  }

  /** An indented label and its value, or nothing if the value is null. */
  void field(String label, @Nullable Object value) {
    if (value != null) {
      String start = String.format(Locale.ROOT, "  %-12s ", label);
      used = true;
      writer.print(start + Printable.block(words(value), start.length()) + "\n");
    }
  }

  /** One line of JSON. The escapes that make it printable are JSON's own, so it reads the same. */
  void json(Object value) {
    line(Json.write(value));
  }

  /** The stream as the elements of a JSON array, one in memory at a time. */
  void jsonArray(Stream<?> values) {
    AtomicLong count = new AtomicLong();
    part("[");
    values.forEachOrdered(
        value -> {
          part((count.get() == 0 ? "" : ",") + Json.write(value));
          checkOpen(count.incrementAndGet());
        });
    part("]");
  }

  /** The stream as {@code {"name": [...], "next": null}}: the API's page, holding all of it. */
  void jsonPage(String name, Stream<?> values) {
    part("{" + Json.write(name) + ":");
    jsonArray(values);
    line(",\"next\":null}");
  }

  /** Stops a long listing that nobody reads any more. It flushes, so it looks only now and then. */
  void checkOpen(long rows) {
    if (rows % 1000 == 0 && lost()) {
      throw new UncheckedIOException(new IOException(LOST));
    }
  }

  /** Flushes, and tells whether anything could not be written. */
  boolean lost() {
    return writer.checkError();
  }

  /** A value as a person reads it. */
  static String words(@Nullable Object value) {
    if (value instanceof Coded coded) {
      return coded.code();
    } else if (value instanceof Instant instant) {
      return instant.truncatedTo(ChronoUnit.SECONDS).toString();
    } else if (value instanceof Boolean flag) {
      return flag ? "yes" : "no";
    }
    return value == null ? "" : value.toString();
  }

  static String count(long number, String noun) {
    return String.format(Locale.ROOT, "%,d %s%s", number, noun, number == 1 ? "" : "s");
  }
}
