package io.junction.cli;

import io.junction.contract.Coded;
import io.junction.contract.Json;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.Writer;
import java.nio.ByteBuffer;
import java.nio.channels.Pipe;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.apache.commons.io.function.IORunnable;
import org.jspecify.annotations.Nullable;

/** Everything that a command prints passes through here, and is made printable. */
final class Output {
  private final Writer writer;
  private boolean used;

  /** The first failure to write. Nothing is written after it, so that no output has a gap. */
  private @Nullable IOException failure;

  Output(Writer writer) {
    this.writer = writer;
  }

  boolean used() {
    return used;
  }

  /** Text without a line end. */
  void part(String text) {
    write(Printable.line(text));
  }

  void line(String text) {
    part(text);
    write("\n");
  }

  /** A message that may have several lines. */
  void message(String text) {
    write(Printable.block(text, 2) + "\n");
    flush();
  }

  /** An indented label and its value, or nothing if the value is null. */
  void field(String label, @Nullable Object value) {
    if (value != null) {
      String start = String.format(Locale.ROOT, "  %-12s ", label);
      write(start + Printable.block(words(value), start.length()) + "\n");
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
    whileOpen(values)
        .forEachOrdered(
            value -> part((count.getAndIncrement() == 0 ? "" : ",") + Json.write(value)));
    part("]");
  }

  /** The stream as {@code {"name": [...], "next": null}}: the API's page, holding all of it. */
  void jsonPage(String name, Stream<?> values) {
    part("{" + Json.write(name) + ":");
    jsonArray(values);
    line(",\"next\":null}");
  }

  /** A file's bytes as they are, for an output that is no terminal. Only reading them can throw. */
  void copy(InputStream file, OutputStream output) throws IOException {
    used = true;
    byte[] buffer = new byte[64 << 10];
    while (failure == null) {
      int length = file.read(buffer);
      if (length < 0) {
        return;
      }
      attempt(() -> output.write(buffer, 0, length));
    }
  }

  /** Ends a listing once it cannot be written, so that no more of it is fetched. */
  <T> Stream<T> whileOpen(Stream<T> values) {
    return values.takeWhile(value -> failure == null);
  }

  void flush() {
    attempt(writer::flush);
  }

  /**
   * Flushes, and gives the reason if anything was lost. A reader that closes its pipe, as {@code
   * head} does, has had all that it wants.
   */
  Optional<String> loss() {
    flush();
    return Optional.ofNullable(failure)
        .filter(e -> !isBrokenPipe(e))
        .map(e -> String.valueOf(e.getMessage()));
  }

  private void write(String text) {
    used = true;
    attempt(() -> writer.write(text));
  }

  private void attempt(IORunnable writing) {
    try {
      if (failure == null) {
        writing.run();
      }
    } catch (IOException e) {
      failure = e;
    }
  }

  /**
   * Java gives only the system's translated message, so this breaks a pipe and compares the two.
   */
  private static boolean isBrokenPipe(IOException failure) {
    try {
      Pipe pipe = Pipe.open();
      pipe.source().close();
      try (Pipe.SinkChannel sink = pipe.sink()) {
        sink.write(ByteBuffer.allocate(1));
      }
      return false;
    } catch (IOException brokenPipe) {
      return Objects.equals(brokenPipe.getMessage(), failure.getMessage());
    }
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
