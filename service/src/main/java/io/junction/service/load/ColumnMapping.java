package io.junction.service.load;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toSet;

import io.junction.contract.ErrorCode;
import io.junction.contract.FileOptions;
import io.junction.contract.JunctionException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVRecord;

/** The option {@code columns}, for one reading of a file: new names, and columns to skip. */
final class ColumnMapping {
  private static final String SKIP = "-";
  private static final String POSITION = "#[1-9][0-9]*";
  private static final Pattern LINE_BREAKS = Pattern.compile("[\\t\\r\\n]+");
  private static final CSVFormat ENTRIES =
      CSVFormat.RFC4180.builder().setIgnoreSurroundingSpaces(true).get();

  /** A name for each of the file's columns, or none. */
  private final List<String> names = new ArrayList<>();

  /** By the file's name or position. Only the exact name counts, so none is skipped by mistake. */
  private final Map<String, String> renames = new LinkedHashMap<>();

  private final Set<String> used = new HashSet<>();
  private boolean keepsAny;

  ColumnMapping(FileOptions options) {
    String option = options.columns();
    for (String entry : option == null ? List.<String>of() : entries(option)) {
      int mark = entry.lastIndexOf('=');
      String name = entry.substring(mark + 1).strip();
      if (name.isEmpty()) {
        throw invalid("an entry gives no name. Write - to skip a column.");
      } else if (mark < 0) {
        names.add(name);
      } else if (renames.put(entry.substring(0, mark).strip(), name) != null) {
        throw invalid(BadValue.shown(entry.substring(0, mark)) + " has two entries.");
      }
    }
    if (!names.isEmpty() && !renames.isEmpty()) {
      throw invalid("either every entry is like old=new, or none is.");
    } else if (names.isEmpty() && !requireNonNullElse(options.header(), true)) {
      throw JunctionException.invalid(
          "A file without a header needs a name for each column. Add an option such as columns=id,name,amount.");
    }
  }

  static void check(FileOptions options) {
    var unused = new ColumnMapping(options);
  }

  private static List<String> entries(String option) {
    try (CSVParser parser = CSVParser.parse(option, ENTRIES)) {
      return parser.stream().flatMap(CSVRecord::stream).toList();
    } catch (IOException | UncheckedIOException e) {
      throw new JunctionException(
          ErrorCode.INVALID_REQUEST,
          "In \"columns\", quotes go around a whole entry, and a quote inside it is doubled.",
          e);
    }
  }

  /** A name in the file as users see and type it: on one line, without the spaces around it. */
  static String shown(String given) {
    return LINE_BREAKS.matcher(Values.trimmed(given)).replaceAll(" ");
  }

  /** Empty unless the option names all columns in their order. */
  List<String> names() {
    return names;
  }

  boolean usesPositions() {
    return !names.isEmpty() || renames.keySet().stream().anyMatch(from -> from.matches(POSITION));
  }

  boolean mentions(String name) {
    return renames.containsKey(shown(name));
  }

  /** The name under which each column is loaded, or empty if it is skipped. */
  List<Optional<String>> namesOf(List<String> given) {
    Set<String> own = given.stream().map(ColumnMapping::shown).collect(toSet());
    return IntStream.range(0, given.size()).mapToObj(i -> nameOf(i, given.get(i), own)).toList();
  }

  /** An entry is for one column, so it is no position if a column has it as its name. */
  private Optional<String> nameOf(int position, String given, Set<String> own) {
    if (position < names.size()) {
      return unlessSkipped(names.get(position), true);
    }
    String byPosition = "#" + (position + 1);
    return renames.containsKey(byPosition) && !own.contains(byPosition)
        ? renamed(byPosition, given)
        : nameOf(given);
  }

  /** The name of one column, where they have no order. */
  Optional<String> nameOf(String given) {
    return renames.isEmpty() ? unlessSkipped(given, false) : renamed(shown(given), given);
  }

  private Optional<String> renamed(String from, String given) {
    String name = renames.get(from);
    if (name == null) {
      return unlessSkipped(given, false);
    }
    used.add(from);
    return unlessSkipped(name, true);
  }

  private Optional<String> unlessSkipped(String name, boolean fromOption) {
    if (fromOption && name.equals(SKIP)) {
      return Optional.empty();
    }
    keepsAny |= !name.isBlank();
    return Optional.of(name);
  }

  void requireWidth(int columns) {
    if (!names.isEmpty() && names.size() != columns) {
      throw invalid(
          "there are %s names for the file's %s columns. Name each, and write - to skip one."
              .formatted(names.size(), columns));
    }
  }

  /** Once all of the file's columns are known. A misspelled skip must not load its column. */
  void requireAllUsed() {
    for (String from : renames.keySet()) {
      if (!used.contains(from)) {
        throw invalid(
            BadValue.shown(from) + " is none of the file's columns. Spell it as the file does.");
      }
    }
    if (!keepsAny && !(names.isEmpty() && renames.isEmpty())) {
      throw invalid("every column is skipped.");
    }
  }

  static JunctionException invalid(String why) {
    return JunctionException.invalid("In \"columns\", " + why + " Nothing was loaded.");
  }
}
