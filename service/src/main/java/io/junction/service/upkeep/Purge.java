package io.junction.service.upkeep;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import io.junction.commit.Lake;
import io.junction.commit.Proofs;
import io.junction.commit.storage.Location;
import io.junction.commit.upstream.Upstream;
import io.junction.contract.Proof;
import io.junction.ledger.Store;
import io.junction.ledger.index.Dataset;
import io.junction.ledger.operation.Operation;
import io.junction.ledger.operation.OutsideEntries;
import io.junction.protocol.Action;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.catalog.TableIdentifier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Deletes dropped tables for good. One whose files must stay only leaves the index. */
public final class Purge {
  private static final Logger LOG = LoggerFactory.getLogger(Purge.class);

  private final Lake lake;
  private final Store store;
  private final Duration retention;

  public Purge(Lake lake, Duration retention) {
    this.lake = lake;
    this.store = lake.store();
    this.retention = retention;
  }

  public int purge(Runnable heartbeat) {
    int purged = 0;
    List<Dataset> due =
        store.dropped().condemn(retention).stream()
            .flatMap(id -> store.datasets().find(id).stream())
            .toList();
    Set<Location> locations =
        due.stream()
            .filter(d -> !d.isView() && !d.adopted())
            .map(Purge::locationOf)
            .collect(toSet());
    FileUsers others = new FileUsers(lake.upstream(), lake.storage().io(), locations, heartbeat);
    for (Dataset dataset : due) {
      heartbeat.run();
      purged +=
          store.datasets().find(dataset.id()).filter(d -> purge(d, others)).isPresent() ? 1 : 0;
    }
    return purged;
  }

  /** The dataset goes last, so that a purge that fails is tried again and leaves no orphan. */
  private boolean purge(Dataset dataset, FileUsers others) {
    try {
      Optional<String> kept = dataset.isView() ? Optional.empty() : whyFilesStay(dataset, others);
      if (!dataset.isView() && kept.isEmpty()) {
        lake.upstream().dropIfPresent(Upstream.nameOf(dataset));
        lake.storage().deleteAll(requireNonNull(dataset.location()));
      }
      store.db().inTransaction(h -> forget(dataset, kept));
      return true;
    } catch (RuntimeException e) {
      LOG.warn("Dataset {} is not purged yet: {}", dataset.id(), e.toString());
      return false;
    }
  }

  private Optional<String> whyFilesStay(Dataset table, FileUsers others) {
    if (table.adopted()) {
      return Optional.of("it was adopted");
    }
    TableIdentifier name = Upstream.nameOf(table);
    if (lake.upstream()
        .find(name)
        .filter(found -> !found.propertyAsBoolean(TableProperties.GC_ENABLED, true))
        .isPresent()) {
      return Optional.of("it has gc.enabled=false");
    }

    // The other table may be another workspace's, so only the log names it.
    Optional<TableIdentifier> other = others.another(locationOf(table), name);
    other.ifPresent(user -> LOG.warn("The files of {} stay, since {} uses them", name, user));
    return other.map(user -> "another table uses its location");
  }

  private static Location locationOf(Dataset table) {
    return Location.of(requireNonNull(table.location())).orElseThrow().real();
  }

  private void forget(Dataset dataset, Optional<String> whyFilesStay) {
    store.datasets().forget(dataset);
    if (!dataset.isView()) {
      Operation op =
          store
              .outside()
              .open(
                  new OutsideEntries.Writer(dataset.workspaceId(), "junction", "purge", null),
                  "PURGE TABLE",
                  Action.DROP_TABLE,
                  dataset.fullName(),
                  dataset.id(),
                  Duration.ofMinutes(1));
      store.intents().landInIndex(op.id());
      Proof landed = Proofs.landed(op);
      String files = whyFilesStay.map(why -> " The table's files stay: " + why + ".").orElse("");
      store.closings().committed(op.id(), new Proof(landed.kind(), landed.detail() + files));
    }
  }
}
