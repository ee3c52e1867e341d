package io.junction.bench;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;

/** Seeded one-row writes to one table, and the rows that they must leave. */
final class SmallWrites {
  static final String COLUMNS = "(id BIGINT, amount BIGINT, note STRING)";

  enum Verb {
    INSERT,
    UPDATE,
    DELETE
  }

  record Write(Verb verb, String sql) {}

  private record Row(long id, long amount, String note) {}

  private final String table;
  private final Random random;
  private final List<Row> rows = new ArrayList<>();
  private final List<Verb> deck = new ArrayList<>(Collections.nCopies(8, Verb.INSERT));
  private int dealt;

  SmallWrites(String table, long seed) {
    this.table = table;
    random = new Random(seed);
    deck.addAll(List.of(Verb.UPDATE, Verb.DELETE));
  }

  /** Every ten writes have the same mix. The first ten start with their INSERTs. */
  Write next() {
    if (dealt > 0 && dealt % deck.size() == 0) {
      Collections.shuffle(deck, random);
    }
    Verb verb = deck.get(dealt++ % deck.size());
    return new Write(
        verb,
        switch (verb) {
          case INSERT -> insert();
          case UPDATE -> update(random.nextInt(rows.size()));
          case DELETE -> delete(random.nextInt(rows.size()));
        });
  }

  /** Sorted as text, as in {@code 1|30|note 9f2c}. */
  List<String> rows() {
    return rows.stream().map(row -> row.id + "|" + row.amount + "|" + row.note).sorted().toList();
  }

  private String insert() {
    Row row = new Row(dealt, random.nextInt(1000), "note " + Integer.toHexString(random.nextInt()));
    rows.add(row);
    return "INSERT INTO %s VALUES (%d, %d, '%s')".formatted(table, row.id, row.amount, row.note);
  }

  private String update(int index) {
    Row row = rows.get(index);
    rows.set(index, new Row(row.id, row.amount + 1, row.note));
    return "UPDATE %s SET amount = amount + 1 WHERE id = %d".formatted(table, row.id);
  }

  private String delete(int index) {
    return "DELETE FROM %s WHERE id = %d".formatted(table, rows.remove(index).id);
  }
}
