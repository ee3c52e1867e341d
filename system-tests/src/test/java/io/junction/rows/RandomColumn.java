package io.junction.rows;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** A column that holds a primitive, bare or nested, and the conditions on it. */
final class RandomColumn {
  /** In each text, {@code @} stands for the column, {@code T} for a type, and {@code #} a value. */
  enum Nesting {
    NONE("T", "#", "@"),
    STRUCT("STRUCT<c: T, z: INT>", "named_struct('c', #, 'z', 1)", "@.c"),
    TWO_STRUCTS("STRUCT<b: STRUCT<c: T>>", "named_struct('b', named_struct('c', #))", "@.b.c"),
    ARRAY("ARRAY<T>", "array(#)", "@[0]"),
    STRUCTS("ARRAY<STRUCT<c: T>>", "array(named_struct('c', #))", "@[0].c"),
    MAP("MAP<INT, T>", "map(1, #)", "@[1]"),
    VARIANT("VARIANT", "CAST(# AS VARIANT)", "CAST(@ AS T)");

    private final String type;
    private final String value;
    private final String leaf;

    Nesting(String type, String value, String leaf) {
      this.type = type;
      this.value = value;
      this.leaf = leaf;
    }
  }

  private static final List<String> COMPARISONS =
      List.of(
          "@ = #",
          "@ <> #",
          "@ < #",
          "@ <= #",
          "@ > #",
          "@ >= #",
          "# < @",
          "@ <=> $",
          "@ IS DISTINCT FROM $",
          "@ IN (#, $)",
          "@ NOT IN (#, $)",
          "@ IN (#, #, #, #, #, #, #, #, #, #, #, #)",
          "@ BETWEEN # AND #",
          "@ NOT BETWEEN # AND #",
          "@ IS NULL",
          "@ IS NOT NULL",
          "@ < # AND @ IS NOT NULL",
          "@ <> # AND @ IS NOT NULL",
          "@ >= # OR @ IS NULL",
          "(@ > #) IS NOT TRUE");

  final String name;
  final Kind kind;
  final Nesting nesting;
  final boolean required;
  private final Dice dice;

  /** A few of the kind's values, so that rows and constants often meet. */
  private final List<String> favourites;

  RandomColumn(String name, Dice dice, boolean variants) {
    this.name = name;
    this.dice = dice;
    kind = dice.pick(Kind.ALL);
    List<Nesting> nestings = new ArrayList<>(List.of(Nesting.values()));
    nestings.add(Nesting.STRUCT);
    nestings.removeIf(n -> n == Nesting.VARIANT && !variants);
    nesting = dice.oneIn(3) ? dice.pick(nestings) : Nesting.NONE;
    required = dice.oneIn(8);
    favourites = Stream.generate(() -> dice.pick(kind.values())).limit(5).toList();
  }

  String type() {
    return typed(nesting.type, kind.type());
  }

  String leaf() {
    return typed(nesting.leaf, kind.type()).replace("@", name);
  }

  /**
   * Whether the leaf is a field of the schema that can be partitioned on, sorted by and altered.
   */
  boolean isField() {
    return nesting == Nesting.NONE || nesting == Nesting.STRUCT || nesting == Nesting.TWO_STRUCTS;
  }

  /** A write of such a time to an ORC file is refused. */
  boolean fitsOrc() {
    return favourites.stream().noneMatch(value -> value.contains("1969-12-31 23:59:59."));
  }

  String transform() {
    return dice.pick(kind.transforms()).replace("@", leaf());
  }

  String value() {
    String leaf = required || !dice.oneIn(5) ? dice.pick(favourites) : nullOf(kind.type());
    return !required && dice.oneIn(8) ? nullOf(type()) : nesting.value.replace("#", leaf);
  }

  String constant() {
    return dice.pick(dice.oneIn(3) ? kind.values() : favourites);
  }

  String comparison() {
    if (nesting != Nesting.NONE && dice.oneIn(5)) {
      return name + dice.pick(" IS NULL", " IS NOT NULL");
    } else if (!kind.foreign().isEmpty() && dice.oneIn(8)) {
      return leaf() + dice.pick(" = ", " <> ", " < ", " >= ") + dice.pick(kind.foreign());
    }
    String transform = dice.pick(kind.transforms());
    if (isField() && !transform.equals("@") && !kind.type().equals("TINYINT") && dice.oneIn(6)) {
      String function = "system." + transform;
      return function.replace("@", leaf())
          + dice.pick(" = ", " <> ", " < ", " >= ")
          + function.replace("@", constant());
    }
    StringBuilder sql = new StringBuilder();
    for (char c : form().toCharArray()) {
      sql.append(
          switch (c) {
            case '@' -> leaf();
            case '#' -> constant();
            case '$' -> dice.oneIn(3) ? nullOf(kind.type()) : constant();
            default -> String.valueOf(c);
          });
    }
    return sql.toString();
  }

  private String form() {
    if (!dice.oneIn(3)) {
      return dice.pick(COMPARISONS);
    }
    return switch (kind.type()) {
      case "STRING" ->
          dice.pick(
              "startswith(@, #)",
              "NOT startswith(@, #)",
              "@ LIKE '😀%'",
              "@ NOT LIKE '😀%' AND @ IS NOT NULL",
              "@ LIKE 'a%'",
              "@ LIKE '%b'");
      case "BOOLEAN" -> dice.pick("@", "NOT @", "@ IS NOT TRUE", "@ IS FALSE");
      case "FLOAT", "DOUBLE" -> dice.pick("isnan(@)", "NOT isnan(@)", "@ = 0", "@ < 0", "@ > 0");
      default -> dice.pick(COMPARISONS);
    };
  }

  private static String typed(String text, String type) {
    return text.replaceAll("\\bT\\b", type);
  }

  private static String nullOf(String type) {
    return "CAST(NULL AS " + type + ")";
  }
}
