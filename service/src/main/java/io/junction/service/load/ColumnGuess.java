package io.junction.service.load;

import com.fasterxml.jackson.databind.JsonNode;
import io.junction.contract.FileOptions;
import io.junction.contract.FileOptions.DateOrder;
import io.junction.contract.FileOptions.DecimalMark;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** Sees every value of one column or nested field, and finds a type that changes none of them. */
final class ColumnGuess {
  /** Once so many values are text, and most, the rest are not parsed. */
  private static final int SURELY_TEXT = 200;

  /** What one file's guesses share. */
  static final class Shared {
    private final FileOptions options;
    private final boolean csv;
    private final DateGuess.Readers dates;
    private int fields;

    Shared(FileOptions options, boolean csv, DateGuess.Readers dates) {
      this.options = options;
      this.csv = csv;
      this.dates = dates;
    }
  }

  /** How the file will be read. See {@link NumberGuess#guess} and {@link DateGuess#guess}. */
  record Spelling(DecimalMark mark, boolean sure, DateOrder order) {}

  private enum Kind {
    BOOLEAN("true or false"),
    NUMBER("a number"),
    DATE("a date"),
    TEXT("text"),
    OBJECT("an object"),
    ARRAY("an array");

    private final String words;

    Kind(String words) {
      this.words = words;
    }
  }

  /** The values of one kind. */
  private static final class Seen {
    private final Kind kind;
    private final long firstLine;
    private final String advice;
    private long count;

    Seen(Kind kind, long firstLine, String advice) {
      this.kind = kind;
      this.firstLine = firstLine;
      this.advice = advice;
    }
  }

  private final String path;
  private final int depth;
  private final Shared shared;
  private final NumberGuess numbers;
  private final DateGuess dates;
  private final Map<Kind, Seen> kinds = new EnumMap<>(Kind.class);
  private final Map<String, ColumnGuess> fields = new LinkedHashMap<>();
  private @Nullable ColumnGuess element;
  private long count;

  ColumnGuess(String path, int depth, Shared shared) {
    shared.fields++;
    if (shared.fields > NewColumns.MAX_FIELDS || depth > NewColumns.MAX_DEPTH) {
      throw NewColumns.tooMany();
    }
    this.path = path;
    this.depth = depth;
    this.shared = shared;
    numbers = new NumberGuess(shared.csv ? shared.options.decimal() : null);
    dates = new DateGuess(shared.dates);
  }

  void add(JsonNode value, long line) {
    if (value.isNull() || value.isMissingNode()) {
      return;
    } else if (shared.csv) {
      String text = Values.trimmed(value.textValue());
      // Any column but one of text reads these as NULL.
      if (!text.isEmpty() && !value.textValue().equals(shared.options.nullText())) {
        count(kindOfCell(text, line), text, line);
      }
      return;
    }
    count(kindOfJson(value, line), "", line);
    if (kinds.size() > 1 && (kinds.containsKey(Kind.OBJECT) || kinds.containsKey(Kind.ARRAY))) {
      Seen first = kinds.values().stream().min(byLine()).orElseThrow();
      throw BadValue.at(
          line,
          "the field %s has another shape than on line %s, so no type holds both. Make them alike, or skip its column with the option columns."
              .formatted(BadValue.shown(path), first.firstLine));
    }
  }

  private void count(Kind kind, String text, long line) {
    Seen seen = kinds.get(kind);
    if (seen == null) {
      String advice =
          Values.isNullWord(text) ? " If it means NULL, add the option null=" + text + "." : "";
      seen = new Seen(kind, line, advice);
      kinds.put(kind, seen);
    }
    seen.count++;
    count++;
  }

  private Kind kindOfCell(String text, long line) {
    Seen texts = kinds.get(Kind.TEXT);
    if (texts != null && texts.count > SURELY_TEXT && texts.count * 2 > count) {
      return Kind.TEXT;
    } else if (text.equalsIgnoreCase("true") || text.equalsIgnoreCase("false")) {
      return Kind.BOOLEAN;
    } else if (!hasDigit(text) && !Values.isNotFinite(text)) {
      return Kind.TEXT;
    } else if (dates.addIso(text, line)) {
      return Kind.DATE;
    } else if (numbers.add(text, line)) {
      return Kind.NUMBER;
    }
    return dates.add(text, line) ? Kind.DATE : Kind.TEXT;
  }

  private static boolean hasDigit(String text) {
    for (int i = 0; i < text.length(); i++) {
      if (Character.isDigit(text.charAt(i))) {
        return true;
      }
    }
    return false;
  }

  /** JSON says what is a number, so a string stays text unless it is a date as programs write. */
  private Kind kindOfJson(JsonNode value, long line) {
    if (value.isObject()) {
      value.forEachEntry(
          (name, each) ->
              fields
                  .computeIfAbsent(name, first -> child(path + "." + NewColumns.checked(name)))
                  .add(each, line));
      return Kind.OBJECT;
    } else if (value.isArray()) {
      ColumnGuess elements = element();
      value.forEach(each -> elements.add(each, line));
      return Kind.ARRAY;
    } else if (value.isNumber()) {
      numbers.add(value.decimalValue());
      return Kind.NUMBER;
    } else if (value.isBoolean()) {
      return Kind.BOOLEAN;
    }
    return dates.addIso(value.textValue(), line) ? Kind.DATE : Kind.TEXT;
  }

  private ColumnGuess element() {
    if (element == null) {
      element = child(path + "[]");
    }
    return element;
  }

  private ColumnGuess child(String childPath) {
    return new ColumnGuess(childPath, depth + 1, shared);
  }

  /** Whether it has had a number or a date. */
  boolean hasValues() {
    return numbers.anyFinite() || kinds.containsKey(Kind.DATE);
  }

  @Nullable DecimalMark shownMark() {
    return isAll(Kind.NUMBER) ? numbers.shownMark() : null;
  }

  @Nullable DateOrder shownOrder() {
    return isAll(Kind.DATE) ? dates.shownOrder() : null;
  }

  private boolean isAll(Kind kind) {
    return kinds.size() == 1 && kinds.containsKey(kind);
  }

  Type type(Spelling spelling, Consumer<String> warnings) {
    if (isAll(Kind.ARRAY)) {
      return Types.ListType.ofOptional(0, element().type(spelling, warnings));
    } else if (isAll(Kind.OBJECT)) {
      List<Types.NestedField> struct = new ArrayList<>();
      fields.forEach(
          (name, field) -> struct.add(NewColumns.field(name, field.type(spelling, warnings))));
      // A struct needs a field.
      return struct.isEmpty()
          ? Types.MapType.ofOptional(0, 0, Types.StringType.get(), Types.StringType.get())
          : Types.StructType.of(struct);
    }
    Guess guess = guess(spelling);
    if (guess.warning() != null) {
      warnings.accept("The column " + BadValue.shown(path) + " " + guess.warning());
    }
    return guess.type();
  }

  private Guess guess(Spelling spelling) {
    if (kinds.isEmpty()) {
      return Guess.textBecause("it has no values.");
    } else if (isAll(Kind.BOOLEAN)) {
      return Guess.of(Types.BooleanType.get());
    } else if (isAll(Kind.DATE)) {
      return dates.guess(spelling.order());
    } else if (isAll(Kind.NUMBER)) {
      return numbers.anyFinite() ? numbers.guess(spelling.mark(), spelling.sure()) : Guess.TEXT;
    }
    Seen most =
        kinds.values().stream().max(Comparator.comparingLong(seen -> seen.count)).orElseThrow();
    if (most.kind == Kind.TEXT || most.count * 2 < count) {
      return Guess.TEXT;
    }
    Seen odd = kinds.values().stream().filter(s -> s.kind != most.kind).min(byLine()).orElseThrow();
    return Guess.textBecause(
        "line %s does not have %s like most others.%s"
            .formatted(odd.firstLine, most.kind.words, odd.advice));
  }

  private static Comparator<Seen> byLine() {
    return Comparator.comparingLong(seen -> seen.firstLine);
  }
}
