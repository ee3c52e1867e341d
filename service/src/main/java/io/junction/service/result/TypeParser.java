package io.junction.service.result;

import com.google.common.base.Enums;
import io.junction.service.result.ColumnType.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads a type as Spark prints it. Spark's own parser is not for this module to load. */
final class TypeParser {
  private static final Pattern NESTED = Pattern.compile("(ARRAY|MAP|STRUCT)<");
  private static final Pattern LEAF =
      Pattern.compile("(\\w+)(?:\\((\\d{1,10})(?:, ?(\\d{1,2}))?\\)|\\([^)]*\\))?((?: [\\w.]+)*+)");
  private static final Pattern FIELD = Pattern.compile("((?:`[^`]*+`)++|[^`:]++): ");
  private static final Pattern NOTES = Pattern.compile("(?: NOT NULL)?(?: COMMENT)?");
  private static final Pattern COMMENT =
      Pattern.compile(" '(?:[^'\\\\]++|\\\\.)*+'", Pattern.DOTALL);
  private static final Pattern COMMA = Pattern.compile(", ?");
  private static final Pattern END = Pattern.compile(">");

  private final Matcher text;
  private int at;

  private TypeParser(String ddl) {
    text = LEAF.matcher(ddl);
  }

  /** What it cannot read is {@link Kind#OTHER}. */
  static ColumnType parse(String ddl) {
    TypeParser parser = new TypeParser(ddl);
    ColumnType type = parser.type();
    return type != null && parser.at == ddl.length() ? type : ColumnType.of(Kind.OTHER);
  }

  private @Nullable ColumnType type() {
    if (take(NESTED)) {
      return nested(Kind.valueOf(text.group(1)));
    }
    return take(LEAF) ? leaf() : null;
  }

  private @Nullable ColumnType nested(Kind kind) {
    List<ColumnType> children = new ArrayList<>();
    List<String> names = new ArrayList<>();
    while (!take(END)) {
      if ((!children.isEmpty() && !take(COMMA)) || (kind == Kind.STRUCT && !take(FIELD))) {
        return null;
      } else if (kind == Kind.STRUCT) {
        names.add(unquoted(text.group(1)));
      }
      ColumnType child = type();
      if (child == null) {
        return null;
      }
      children.add(child);
      take(NOTES);
      take(COMMENT);
    }
    return new ColumnType(kind, 0, 0, List.copyOf(children), List.copyOf(names));
  }

  private static String unquoted(String name) {
    return name.startsWith("`") ? name.substring(1, name.length() - 1).replace("``", "`") : name;
  }

  private ColumnType leaf() {
    String name = text.group(1);
    String words = text.group(4);
    if (name.equals("INTERVAL")) {
      if (words.startsWith(" YEAR") || words.startsWith(" MONTH")) {
        return ColumnType.of(Kind.YEAR_MONTH);
      }
      boolean dayTime =
          Stream.of(" DAY", " HOUR", " MINUTE", " SECOND").anyMatch(words::startsWith);
      return ColumnType.of(dayTime ? Kind.DAY_TIME : Kind.OTHER);
    }
    Kind kind = Enums.getIfPresent(Kind.class, name).or(Kind.OTHER);
    return new ColumnType(kind, number(2), number(3), List.of(), List.of());
  }

  private int number(int group) {
    return text.group(group) == null ? 0 : Integer.parseInt(text.group(group));
  }

  private boolean take(Pattern token) {
    boolean found = text.usePattern(token).region(at, text.regionEnd()).lookingAt();
    if (found) {
      at = text.end();
    }
    return found;
  }
}
