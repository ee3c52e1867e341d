package io.junction.rows;

import static java.util.stream.Collectors.joining;

import io.junction.rows.RandomColumn.Nesting;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** A table {@code (id, a, b, mark)} with a random layout and history, and its rows as values. */
final class RandomTable {
  final String name;
  final RandomColumn a;
  final RandomColumn b;
  final int size;
  final List<String> setUp = new ArrayList<>();

  private final Dice dice;
  private final List<String> rows;
  private String typeOfA;
  private String transform = "";

  RandomTable(String name, Dice dice) {
    this.name = name;
    this.dice = dice;
    int version = 2 + dice.below(2);
    a = new RandomColumn("a", dice, version == 3);
    b = new RandomColumn("b", dice, version == 3);
    typeOfA = a.type();
    size = 4 + dice.below(5);
    // The last row is deleted again. It must be neither counted nor brought back.
    rows =
        IntStream.rangeClosed(0, size)
            .mapToObj(id -> "(%d, %s, %s, 0)".formatted(id, a.value(), b.value()))
            .toList();
    create(version);
    boolean deletes = dice.oneIn(3);
    int split = dice.oneIn(2) ? 0 : 1 + dice.below(size - 1);
    if (split > 0) {
      insert(0, split);
      alter();
    }
    insert(split, deletes ? size + 1 : size);
    if (deletes) {
      setUp.add("DELETE FROM " + name + " WHERE id % 100 = " + size);
    }
  }

  /** The rows as a relation in which no file, statistic or partition has a say. */
  String inline() {
    return "(SELECT id, CAST(a AS %s) AS a, b, mark FROM %s)".formatted(typeOfA, values(0, size));
  }

  /** One more row, with the id 50. */
  String newRow() {
    return "SELECT 50 AS id, CAST(%s AS %s) AS a, %s AS b, 2 AS mark"
        .formatted(a.value(), typeOfA, b.value());
  }

  private String values(int from, int to) {
    return rows.subList(from, to).stream()
        .collect(joining(", ", "VALUES ", " AS v(id, a, b, mark)"));
  }

  private void create(int version) {
    if (a.isField() && !dice.oneIn(4)) {
      transform = a.transform();
    }
    String second = b.isField() && dice.oneIn(5) ? b.transform() : "";
    String fields = String.join(", ", List.of(transform, second)).replaceAll("^, |, $", "");
    setUp.add(
        """
        CREATE TABLE %s (id INT, a %s%s, b %s, mark INT) %s TBLPROPERTIES ('format-version' = '%d', \
        'write.delete.mode' = '%s', 'write.update.mode' = '%<s', 'write.merge.mode' = '%<s', \
        'write.distribution-mode' = '%s', 'write.metadata.metrics.default' = '%s', \
        'write.format.default' = '%s')"""
            .formatted(
                name,
                a.type(),
                a.required ? " NOT NULL" : "",
                b.type(),
                fields.isEmpty() ? "" : "PARTITIONED BY (" + fields + ")",
                version,
                dice.pick("copy-on-write", "merge-on-read"),
                dice.pick("none", "none", "hash"),
                dice.pick("truncate(16)", "truncate(16)", "truncate(1)", "full", "none"),
                fileFormat()));
    if (a.isField() && dice.oneIn(8)) {
      setUp.add("ALTER TABLE " + name + " WRITE ORDERED BY " + a.leaf());
    }
  }

  private String fileFormat() {
    if (a.nesting == Nesting.VARIANT || b.nesting == Nesting.VARIANT || !dice.oneIn(5)) {
      return "parquet";
    }
    return a.fitsOrc() && b.fitsOrc() ? dice.pick("orc", "avro") : "avro";
  }

  private void insert(int from, int to) {
    String columns = "id, CAST(a AS " + typeOfA + "), b, mark";
    setUp.add(
        "INSERT INTO %s SELECT /*+ REPARTITION(%d) */ %s FROM %s"
            .formatted(name, 1 + dice.below(3), columns, values(from, to)));
  }

  private void alter() {
    String alter = "ALTER TABLE " + name + " ";
    if (!a.isField()) {
      return;
    }
    if (dice.oneIn(2) && !a.kind.widened().equals(a.kind.type())) {
      setUp.add(alter + "ALTER COLUMN " + a.leaf() + " TYPE " + a.kind.widened());
      typeOfA = typeOfA.replaceFirst(Pattern.quote(a.kind.type()), a.kind.widened());
    } else if (dice.oneIn(2)) {
      if (!transform.isEmpty()) {
        setUp.add(alter + "DROP PARTITION FIELD " + transform);
      }
      transform = dice.oneIn(4) ? "" : a.transform();
      if (!transform.isEmpty()) {
        setUp.add(alter + "ADD PARTITION FIELD " + transform);
      }
    }
  }
}
