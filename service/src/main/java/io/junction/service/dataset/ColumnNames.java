package io.junction.service.dataset;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import io.junction.contract.JunctionException;
import io.junction.contract.Text;
import java.text.Normalizer;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.iceberg.types.Types;

/** Finds columns by the names that people write for them. */
public final class ColumnNames {
  private static final Pattern GAPS = Pattern.compile("[\\h\\s_\\-\\uFEFF\\u200B]+");

  private final List<Types.NestedField> fields;
  private final Map<String, Types.NestedField> exact = new HashMap<>();
  private final Map<String, List<Types.NestedField>> loose;

  public ColumnNames(Types.StructType struct) {
    fields = struct.fields();
    fields.forEach(field -> exact.put(field.name(), field));
    loose = fields.stream().collect(groupingBy(field -> loosely(field.name())));
  }

  /** The column of this name, else the only one that differs in case, spaces, - or _. */
  public Optional<Types.NestedField> find(String name) {
    if (exact.containsKey(name)) {
      return Optional.of(exact.get(name));
    }
    List<Types.NestedField> alike = loose.getOrDefault(loosely(name), List.of());
    return alike.size() == 1 ? Optional.of(alike.get(0)) : Optional.empty();
  }

  /** A column that a parameter of the request names. */
  public Types.NestedField named(String parameter, String name) {
    return find(name)
        .orElseThrow(() -> JunctionException.invalid("In \"" + parameter + "\", " + unknown(name)));
  }

  /** The end of a sentence that refuses a name. */
  public String unknown(String name) {
    String all = fields.stream().map(Types.NestedField::name).collect(joining(", "));
    return "\"%s\" is none of the columns %s."
        .formatted(Text.shorten(Text.oneLine(name), 80), Text.shorten(Text.oneLine(all), 400));
  }

  /** Whether two names differ at most in case, spaces, - or _. */
  public static boolean alike(String one, String other) {
    return loosely(one).equals(loosely(other));
  }

  private static String loosely(String name) {
    return GAPS.matcher(Normalizer.normalize(name, Normalizer.Form.NFC).toLowerCase(Locale.ROOT))
        .replaceAll("");
  }
}
