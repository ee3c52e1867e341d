package io.junction.lab;

import static java.util.stream.Collectors.toSet;

import io.junction.contract.Outcome;
import io.junction.contract.Statement;
import io.junction.lab.Violation.Kind;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.jspecify.annotations.Nullable;

/** Compares one workspace's index and ledger with the upstream catalog and the files. */
final class Invariants {
  private static final String OPERATION = "carbon.operation-id";
  private static final String PRINCIPAL = "carbon.principal";

  /** A snapshot that a committed entry claims. Only a transaction has one in several tables. */
  private record Landing(UUID operationId, @Nullable UUID datasetId, long snapshotId) {}

  private final List<DatasetRow> datasets;
  private final Map<UUID, Entry> entries = new LinkedHashMap<>();
  private final Set<Landing> landings = new LinkedHashSet<>();
  private final Catalog upstream;
  private final PastSnapshots past;
  private final Set<String> signatures = new HashSet<>();
  private final List<Violation> found = new ArrayList<>();

  private Invariants(
      List<DatasetRow> datasets,
      List<Entry> ledger,
      List<IntentRow> intents,
      Catalog upstream,
      PastSnapshots past) {
    this.datasets = datasets;
    this.upstream = upstream;
    this.past = past;
    ledger.forEach(entry -> entries.put(entry.id(), entry));
    for (Entry entry : ledger) {
      if (entry.outcome() == Outcome.COMMITTED
          && entry.snapshotId() != null
          && !spansTables(entry)) {
        landings.add(new Landing(entry.id(), entry.datasetId(), entry.snapshotId()));
      }
    }
    for (IntentRow intent : intents) {
      intent
          .snapshotIds()
          .forEach(id -> landings.add(new Landing(intent.operationId(), intent.datasetId(), id)));
    }
  }

  /**
   * Everything that is wrong. The answer means something only while no write is under way.
   *
   * @param tables the upstream tables in the workspace's namespace
   * @param files the files in the workspace's directory, relative to it
   */
  static List<Violation> check(
      List<DatasetRow> datasets,
      List<Entry> ledger,
      List<IntentRow> intents,
      Catalog upstream,
      PastSnapshots past,
      List<TableIdentifier> tables,
      List<Path> files) {
    Invariants invariants = new Invariants(datasets, ledger, intents, upstream, past);
    invariants.checkLedger();
    datasets.forEach(invariants::checkDataset);
    invariants.checkLeftovers(tables, files);
    return invariants.found;
  }

  private void checkLedger() {
    Set<UUID> known = datasets.stream().map(DatasetRow::id).collect(toSet());
    for (Entry entry : entries.values()) {
      if (entry.outcome() == Outcome.OPEN) {
        report(Kind.OPEN_ENTRY, entry.verb() + " " + entry.id());
      }
    }
    landings.stream()
        .filter(landing -> !known.contains(landing.datasetId()))
        .forEach(
            landing ->
                report(Kind.LOST_SNAPSHOT, "the index does not have the table of " + landing));
  }

  private void checkDataset(DatasetRow dataset) {
    boolean dropped = dataset.state().equals("dropped");
    if (!dropped && !dataset.state().equals("live")) {
      report(Kind.HALF_MADE, dataset.fullName() + " is " + dataset.state());
      return;
    }
    Table table;
    try {
      table = upstream.loadTable(dataset.upstream());
    } catch (NoSuchTableException e) {
      // A dropped table may have been purged or forgotten.
      if (!dropped) {
        report(Kind.PHANTOM, dataset.fullName() + " has no table " + dataset.upstream());
      }
      return;
    }
    Collection<Snapshot> trimmed = past.trimmed().apply(dataset.id());
    Map<Long, Snapshot> held = new LinkedHashMap<>();
    Stream.of(table.snapshots(), trimmed, past.seen().apply(dataset.id()))
        .forEach(some -> some.forEach(snapshot -> held.put(snapshot.snapshotId(), snapshot)));
    held.values().forEach(snapshot -> checkSignature(dataset, snapshot));
    for (Landing landing : landings) {
      if (dataset.id().equals(landing.datasetId())
          && !held.containsKey(landing.snapshotId())
          && !TableFiles.everHeld(table, landing.snapshotId())) {
        report(Kind.LOST_SNAPSHOT, dataset.fullName() + " lacks the snapshot of " + landing);
      }
    }
    TableFiles.missing(table, trimmed)
        .forEach(file -> report(Kind.MISSING_FILE, dataset.fullName() + " needs " + file));
  }

  private void checkSignature(DatasetRow dataset, Snapshot snapshot) {
    if (dataset.adopted() && snapshot.timestampMillis() <= dataset.createdAt().toEpochMilli()) {
      return;
    }
    String which = "snapshot " + snapshot.snapshotId() + " of " + dataset.fullName();
    String operation = snapshot.summary().get(OPERATION);
    if (operation == null) {
      // A writer that bypasses the face cannot be signed, and its entry says so.
      if (entries.values().stream()
          .noneMatch(entry -> !entry.attributable() && accountsFor(entry, dataset, snapshot))) {
        report(Kind.UNSIGNED_SNAPSHOT, which);
      }
      return;
    }
    Entry signer = entryOf(operation);
    boolean first = signatures.add(operation);
    if (!first && (signer == null || !accountsFor(signer, dataset, snapshot))) {
      report(Kind.SIGNED_TWICE, operation + " also signed " + which);
      return;
    }
    String principal = snapshot.summary().get(PRINCIPAL);
    if (signer == null
        || !accountsFor(signer, dataset, snapshot)
        || !signer.principal().equals(principal)) {
      report(
          Kind.WRONG_SIGNATURE,
          "%s is signed %s by %s, and that entry is %s"
              .formatted(which, operation, principal, signer));
    }
  }

  private void checkLeftovers(List<TableIdentifier> tables, List<Path> files) {
    Set<TableIdentifier> indexed = datasets.stream().map(DatasetRow::upstream).collect(toSet());
    tables.stream()
        .filter(table -> !indexed.contains(table))
        .forEach(table -> report(Kind.ORPHAN, table + " has no dataset"));

    Set<String> owners =
        Stream.concat(tables.stream(), indexed.stream())
            .map(TableIdentifier::name)
            .collect(toSet());
    files.stream()
        .map(file -> file.getName(0).toString())
        .distinct()
        .filter(directory -> !owners.contains(directory))
        .forEach(directory -> report(Kind.STRAY_FILES, directory + " belongs to no table"));
  }

  private @Nullable Entry entryOf(String operation) {
    try {
      return entries.get(UUID.fromString(operation));
    } catch (IllegalArgumentException notAnId) {
      return null;
    }
  }

  /** Such an entry has no table of its own, and its intents say where it landed. */
  private static boolean spansTables(Entry entry) {
    return entry.verb().equals(Statement.TRANSACTION)
        || (entry.verb().equals(Statement.UNDO) && entry.datasetId() == null);
  }

  private boolean accountsFor(Entry entry, DatasetRow dataset, Snapshot snapshot) {
    return landings.contains(new Landing(entry.id(), dataset.id(), snapshot.snapshotId()));
  }

  private void report(Kind kind, String detail) {
    found.add(new Violation(kind, detail));
  }
}
