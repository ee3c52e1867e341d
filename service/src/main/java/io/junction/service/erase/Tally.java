package io.junction.service.erase;

import io.junction.contract.Receipt;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;

/** A receipt while it is being filled in. */
final class Tally {
  Receipt.Stage stage;
  long rows;
  long snapshots;
  long files;
  long entries;
  long results;
  long histories;
  final Set<UUID> deletes = new LinkedHashSet<>();
  final Set<String> refs = new LinkedHashSet<>();
  final Set<UUID> transactions = new LinkedHashSet<>();
  List<Receipt.Derived> derived = List.of();

  Tally(Receipt.Stage stage) {
    this.stage = stage;
  }

  Tally(Receipt receipt) {
    this(receipt.stage());
    rows = receipt.rows();
    snapshots = receipt.snapshots();
    files = receipt.files();
    entries = receipt.entries();
    results = receipt.results();
    histories = receipt.histories();
    deletes.addAll(receipt.deletes());
    refs.addAll(receipt.refs());
    transactions.addAll(receipt.transactions());
    derived = receipt.derived();
  }

  Receipt receipt() {
    return new Receipt(
        stage,
        rows,
        List.copyOf(deletes),
        snapshots,
        List.copyOf(refs),
        files,
        List.copyOf(transactions),
        entries,
        results,
        histories,
        derived);
  }
}
