package io.junction.chaos;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.UnaryOperator;

/** The writes of a run, and the tables that must exist before them. A seed decides both. */
record Workload(List<String> sharedTables, List<Write> writes) {
  /** A kind is listed as often as it should weigh. */
  private static final List<WriteKind> KINDS =
      List.of(
          WriteKind.INSERT,
          WriteKind.INSERT,
          WriteKind.LOAD,
          WriteKind.UNDO,
          WriteKind.COUNTER,
          WriteKind.COUNTER,
          WriteKind.TRANSFER,
          WriteKind.TRANSFER,
          WriteKind.CREATE,
          WriteKind.OVERWRITE,
          WriteKind.CONTESTED_ROW,
          WriteKind.ENGINE_APPEND);

  /** Writes move on to fresh tables this often, because each snapshot slows a table down. */
  private static final int WRITES_PER_GENERATION = 350;

  static Workload of(long seed, int operations) {
    Random random = new Random(seed);
    // Few enough for writers to meet, and enough that one stranded turn does not stop them all.
    int tablesPerKind = Math.min(3, 1 + operations / 100);
    Set<String> shared = new TreeSet<>();
    List<Write> writes = new ArrayList<>();
    while (writes.size() < operations) {
      int id = writes.size();
      int generation = id / WRITES_PER_GENERATION;
      UnaryOperator<String> pick =
          name -> {
            String table = name + "_" + generation + "_" + random.nextInt(tablesPerKind);
            shared.add(table);
            return table;
          };
      WriteKind kind = KINDS.get(random.nextInt(KINDS.size()));
      writes.add(kind.next(id, random, pick));
      if (writes.size() < operations) {
        kind.rival(writes.get(id), id + 1).ifPresent(writes::add);
      }
    }
    return new Workload(List.copyOf(shared), List.copyOf(writes));
  }

  /** The statement that makes a shared table, with empty slots. */
  static String creationOf(String table) {
    return "CREATE TABLE %s AS SELECT int(id) slot, 0L total, '' marks FROM range(0, %s, 1, 1)"
        .formatted(table, WriteKind.SLOTS);
  }
}
