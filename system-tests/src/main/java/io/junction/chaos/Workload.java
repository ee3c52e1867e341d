package io.junction.chaos;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;

/** The writes of a run, and the tables that must exist before them. A seed decides both. */
record Workload(List<String> sharedTables, List<Write> writes) {
  /** A kind is listed as often as it should weigh. */
  private static final List<WriteKind> STATEMENTS =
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

  private static final List<WriteKind> TRANSACTIONS =
      List.of(
          WriteKind.SCRIPT,
          WriteKind.SCRIPT,
          WriteKind.MIGRATION,
          WriteKind.OPEN_TRANSACTION,
          WriteKind.ABANDONED_TRANSACTION,
          WriteKind.ENGINE_TRANSACTION);

  /** Writes move on to fresh tables this often, because each snapshot slows a table down. */
  private static final int WRITES_PER_GENERATION = 350;

  /** The kinds are shuffled and dealt, so that a short run has them all. */
  static Workload of(long seed, int operations, boolean withTransactions) {
    Random random = new Random(seed);
    // Few enough for writers to meet, and enough that one stranded turn does not stop them all.
    int tablesPerKind = Math.min(3, 1 + operations / 100);
    List<WriteKind> deck = new ArrayList<>(STATEMENTS);
    deck.addAll(withTransactions ? TRANSACTIONS : List.of());
    Set<String> shared = new TreeSet<>();
    List<Write> writes = new ArrayList<>();
    for (int dealt = 0; writes.size() < operations; dealt++) {
      if (dealt % deck.size() == 0) {
        Collections.shuffle(deck, random);
      }
      int id = writes.size();
      WriteKind kind = deck.get(dealt % deck.size());
      String ending = "_" + id / WRITES_PER_GENERATION + "_" + random.nextInt(tablesPerKind);
      writes.add(kind.next(id, random, new Tables(ending, shared)));
      if (writes.size() < operations) {
        kind.rival(writes.get(id), id + 1).ifPresent(writes::add);
      }
    }
    return new Workload(List.copyOf(shared), List.copyOf(writes));
  }

  /** The statement that makes a shared table, with empty slots. */
  static String creationOf(String table, String clauses) {
    return "CREATE TABLE %s %s AS SELECT int(id) slot, 0L total, '' marks FROM range(0, %s, 1, 1)"
        .formatted(table, clauses, WriteKind.SLOTS);
  }

  /** Names tables for one write, and notes that they must be made beforehand. */
  record Tables(String ending, Set<String> needed) {
    /** One of the tables that the writes of this name share. */
    String shared(String name) {
      return own(name + ending);
    }

    String own(String table) {
      needed.add(table);
      return table;
    }

    Bank bank() {
      return new Bank(Bank.NAMES.stream().map(this::shared).toList());
    }
  }
}
