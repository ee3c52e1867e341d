package io.junction.sql;

import static java.util.Objects.requireNonNull;

import io.junction.sql.facts.Layout;
import io.junction.sql.facts.Place;
import io.junction.sql.facts.SqlRefusal;
import io.junction.sql.facts.Template;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * A parsed text with its markers as the engine needs them. It knows where each of its parts came
 * from. It is given the names of values, and so cannot put a value into the text.
 */
final class EngineText {
  /** Spark copies the whole text once for each marker that it fills. */
  static final int MAX_ITEMS = 10_000;

  private enum Kind {
    COPIED,
    ADDED,
    MARKER
  }

  /** A marker's text is its name. The source is an index in the parsed text. */
  private record Part(Kind kind, String text, int source) {}

  private record Edit(int start, int end, List<Part> parts) {
    Edit(int start, int end, String text) {
      this(start, end, List.of(new Part(Kind.ADDED, text, start)));
    }
  }

  private final String text;
  private final List<Edit> edits = new ArrayList<>();
  private final List<Part> parts = new ArrayList<>();

  /** Takes, for each marker that stands for a list, the names of its items' markers. */
  EngineText(String text, Layout layout, Map<String, List<String>> lists) {
    this.text = text;
    Set<Integer> emptyItems = new HashSet<>();
    int items = 0;
    for (Layout.Marker marker : layout.markers()) {
      List<String> list = lists.get(marker.name());
      items += list == null ? 0 : list.size();
      if (items > MAX_ITEMS) {
        throw tooManyItems().at(Place.of(text, marker.start()));
      } else if (list == null) {
        replace(marker, "", List.of(marker.name()), "");
      } else if (!marker.item()) {
        replace(marker, "array( ", list, " )");
      } else {
        replace(marker, "", list, "");
        if (list.isEmpty()) {
          emptyItems.add(marker.start());
        }
      }
    }
    layout.lists().forEach(list -> leaveOut(list, emptyItems));
    applyEdits();
  }

  private static SqlRefusal tooManyItems() {
    return new SqlRefusal(
        SqlRefusal.Reason.TOO_LARGE,
        "The statement's list parameters have more than %s values, counted at each use. Load them into a table, and join that."
            .formatted(MAX_ITEMS));
  }

  private void replace(Layout.Marker marker, String before, List<String> names, String after) {
    int start = marker.start();
    int end = marker.end();
    boolean spaceBefore = start > 0 && text.charAt(start - 1) != ' ';
    boolean spaceAfter = end < text.length() && text.charAt(end) != ' ';
    List<Part> added = new ArrayList<>();
    added.add(new Part(Kind.ADDED, (spaceBefore ? " " : "") + before, start));
    for (String name : names) {
      if (added.size() > 1) {
        added.add(new Part(Kind.ADDED, " , ", start));
      }
      added.add(new Part(Kind.MARKER, name, start));
    }
    added.add(new Part(Kind.ADDED, after + (spaceAfter ? " " : ""), start));
    edits.add(new Edit(start, end, added));
  }

  /**
   * Takes out a comma for each empty list. The grammar has no {@code IN ()}, and {@code IN (NULL)}
   * alone is unknown, which a NOT leaves so. A subquery without rows would not run in a MERGE.
   */
  private void leaveOut(Layout.ValueList list, Set<Integer> emptyItems) {
    boolean anyKept = false;
    for (int i = 0; i < list.items().size(); i++) {
      int item = list.items().get(i);
      if (!emptyItems.contains(item)) {
        anyKept = true;
      } else if (anyKept || i < list.commas().size()) {
        int comma = list.commas().get(anyKept ? i - 1 : i);
        edits.add(new Edit(comma, comma + 1, " "));
      } else {
        edits.add(new Edit(list.start(), list.start(), "("));
        edits.add(new Edit(item, item, "NULL"));
        edits.add(new Edit(list.end(), list.end(), list.whenEmpty() ? " OR TRUE)" : " AND FALSE)"));
      }
    }
  }

  private void applyEdits() {
    edits.sort(Comparator.comparingInt(Edit::start).thenComparingInt(Edit::end));
    int copied = 0;
    for (Edit edit : edits) {
      parts.add(new Part(Kind.COPIED, text.substring(copied, edit.start()), copied));
      parts.addAll(edit.parts());
      copied = edit.end();
    }
    parts.add(new Part(Kind.COPIED, text.substring(copied), copied));
  }

  Template template() {
    List<String> pieces = new ArrayList<>();
    List<String> names = new ArrayList<>();
    StringBuilder piece = new StringBuilder();
    for (Part part : parts) {
      if (part.kind() == Kind.MARKER) {
        pieces.add(piece.toString());
        names.add(part.text());
        piece.setLength(0);
      } else {
        piece.append(part.text());
      }
    }
    pieces.add(piece.toString());
    return new Template(pieces, names);
  }

  /** The place in the parsed text of one in the text with these literals for its markers. */
  Place source(Place pasted, Map<String, String> literals) {
    Place start = Place.START;
    for (Part part : parts) {
      String shown =
          part.kind() == Kind.MARKER ? requireNonNull(literals.get(part.text())) : part.text();
      Place end = start.after(shown);
      if (pasted.isBefore(end)) {
        int inside = part.kind() == Kind.COPIED ? pasted.indexIn(shown, start) : 0;
        return Place.of(text, part.source() + inside);
      }
      start = end;
    }
    return Place.of(text, text.length());
  }
}
