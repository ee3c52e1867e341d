package io.junction.ledger.index;

import io.junction.contract.JunctionException;
import io.junction.contract.Text;
import java.text.Normalizer;
import java.util.Set;

/** Which names Junction accepts, and when two are the same name. */
public final class Names {
  public static final String INFORMATION_SCHEMA = "information_schema";

  private static final int MAX_LENGTH = 128;

  /** Each would be ambiguous in a dotted name or in an Iceberg REST path. */
  private static final String FORBIDDEN = "./\\+%`";

  /** Spark gives these a meaning of its own as the first part of a name. */
  private static final Set<String> RESERVED =
      Set.of(INFORMATION_SCHEMA, "spark_catalog", "global_temp", "system", "session", "builtin");

  private Names() {}

  /** The form in which names are compared: composed, and lower case letter by letter. */
  public static String key(String name) {
    StringBuilder key = new StringBuilder();
    Normalizer.normalize(Text.storable(name), Normalizer.Form.NFC)
        .codePoints()
        .map(Character::toLowerCase)
        .map(c -> c == 'ς' ? 'σ' : c)
        .forEach(key::appendCodePoint);
    return key.toString();
  }

  public static boolean same(String one, String other) {
    return key(one).equals(key(other));
  }

  public static String checkTable(String name) {
    checkText("table or view", name);
    return checkCharacters("table or view", name);
  }

  public static String checkSchema(String name) {
    checkText("schema", name);
    return checkNotReserved("schema", checkCharacters("schema", name));
  }

  /** A catalog's name becomes part of Spark's setting keys. */
  public static String checkCatalog(String name) {
    checkText("catalog", name);
    if (!name.codePoints().allMatch(c -> Character.isLetterOrDigit(c) || c == '_' || c == '-')) {
      throw refused("catalog", name, "may hold only letters, digits, _ and -");
    }
    return checkNotReserved("catalog", name);
  }

  public static String checkWorkspace(String name) {
    checkText("workspace", name);
    return checkCharacters("workspace", name);
  }

  /** Principals are compared exactly, letter case included. */
  public static String checkPrincipal(String name) {
    checkText("principal", name);
    return name;
  }

  private static void checkText(String kind, String name) {
    if (name.isEmpty() || name.length() > MAX_LENGTH) {
      throw refused(kind, name, "must be 1 to " + MAX_LENGTH + " characters long");
    } else if (!Text.oneLine(name).equals(name)) {
      throw refused(kind, name, "may not hold a control character");
    } else if (!name.strip().equals(name)) {
      throw refused(kind, name, "may not start or end with white space");
    }
  }

  private static String checkCharacters(String kind, String name) {
    if (name.chars().anyMatch(c -> FORBIDDEN.indexOf(c) >= 0)) {
      throw refused(kind, name, "may not hold any of . / \\ + % `");
    }
    return name;
  }

  private static String checkNotReserved(String kind, String name) {
    if (RESERVED.contains(key(name))) {
      throw refused(kind, name, "is reserved");
    }
    return name;
  }

  private static JunctionException refused(String kind, String name, String why) {
    return JunctionException.invalid(
        "The %s name \"%s\" %s. Choose another."
            .formatted(kind, Text.shorten(Text.oneLine(name), 140), why));
  }
}
