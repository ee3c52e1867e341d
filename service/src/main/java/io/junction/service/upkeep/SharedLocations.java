package io.junction.service.upkeep;

import static java.util.stream.Collectors.toMap;

import io.junction.commit.Signature;
import io.junction.commit.past.TrimmedSnapshots;
import io.junction.commit.storage.Location;
import io.junction.commit.storage.Storage;
import io.junction.commit.storage.TableDirectories;
import io.junction.commit.upstream.Upstream;
import io.junction.commit.upstream.UpstreamGateway;
import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.ledger.index.Dataset;
import io.junction.ledger.index.Datasets;
import io.junction.ledger.maintenance.Cleanings;
import io.junction.ledger.maintenance.TablePlaces;
import io.junction.ledger.maintenance.TablePlaces.Places;
import io.junction.service.StepCancelled;
import jakarta.inject.Inject;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.catalog.TableIdentifier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Whether another upstream table has files in a table's location. A table that borrowed a live file
 * did so before that file became a candidate, so any reading of it since then will do. Readings are
 * stored, and each covers only the snapshots that are new.
 */
public final class SharedLocations {
  private static final Logger LOG = LoggerFactory.getLogger(SharedLocations.class);

  private final UpstreamGateway upstream;
  private final Storage storage;
  private final Datasets datasets;
  private final TrimmedSnapshots trimmed;
  private final TablePlaces stored;
  private final Cleanings clock;

  @Inject
  SharedLocations(
      UpstreamGateway upstream,
      Storage storage,
      Datasets datasets,
      TrimmedSnapshots trimmed,
      TablePlaces stored,
      Cleanings clock) {
    this.upstream = upstream;
    this.storage = storage;
    this.datasets = datasets;
    this.trimmed = trimmed;
    this.stored = stored;
    this.clock = clock;
  }

  /**
   * Reads again the tables that were last read before a time.
   *
   * @throws JunctionException if a table that may share it cannot be read
   */
  public boolean isShared(Dataset table, Location home, Instant readAfter, Runnable heartbeat) {
    Map<String, Places> known =
        new HashMap<>(stored.all().stream().collect(toMap(Places::name, p -> p)));
    Set<TableIdentifier> names =
        new UpstreamTables(upstream, heartbeat)
            .names(
                namespace -> {
                  throw unknown("the namespace " + namespace, "it may not be listed");
                });
    for (TableIdentifier name : names) {
      Places last = known.remove(DottedNames.format(name));
      if (!name.equals(Upstream.nameOf(table))) {
        Optional<Places> places =
            last != null && last.readAt().isAfter(readAfter)
                ? Optional.of(last)
                : read(name, last, heartbeat);
        if (places.filter(other -> uses(other, home)).isPresent()) {
          LOG.warn("The files of {} stay, since {} uses its location", table.id(), name);
          return true;
        }
      }
    }
    stored.forget(known.keySet());
    return false;
  }

  private static boolean uses(Places other, Location home) {
    return locations(other.homes()).anyMatch(place -> anyHost(home).overlaps(anyHost(place)))
        || locations(other.borrowed()).anyMatch(place -> anyHost(home).holds(anyHost(place)));
  }

  /** One file system can go by several names. */
  private static Location anyHost(Location place) {
    return place.scheme().equals("s3") ? place : new Location("", "", place.path());
  }

  private Optional<Places> read(TableIdentifier name, @Nullable Places last, Runnable heartbeat) {
    heartbeat.run();
    Instant start = clock.now();
    Optional<Dataset> dataset =
        datasets.findUpstream(List.of(name.namespace().levels()), name.name());
    try {
      Optional<Places> places =
          upstream.find(name).map(table -> scan(name, table, dataset, last, start, heartbeat));
      places.ifPresent(stored::save);
      return places;
    } catch (StepCancelled stopped) {
      throw stopped;
    } catch (RuntimeException e) {
      // Damage to a table that Junction has held to its own location stops no other's cleaning.
      Optional<String> why = TableScan.whyUnknown(e).filter(any -> !isCreated(dataset));
      if (why.isPresent()) {
        throw unknown(DottedNames.format(name), why.get());
      }
      return Optional.ofNullable(last);
    }
  }

  private Places scan(
      TableIdentifier name,
      TableMetadata table,
      Optional<Dataset> dataset,
      @Nullable Places last,
      Instant start,
      Runnable heartbeat) {
    List<String> directories = TableDirectories.of(table);
    List<Location> homes = locations(directories).toList();
    Set<String> borrowed = new TreeSet<>();
    Consumer<Location> note =
        file -> {
          if (homes.stream().noneMatch(home -> home.holds(file))) {
            String parent = file.path().substring(0, file.path().lastIndexOf('/') + 1);
            borrowed.add(file.scheme() + "://" + file.authority() + parent);
          }
        };
    locations(Stream.ofNullable(table.metadataFileLocation()).toList()).forEach(note);

    boolean continues =
        last != null
            && last.borrowed().isEmpty()
            && last.homes().equals(directories)
            && last.tableUuid().equals(table.uuid())
            && last.sequenceNumber() > 0
            && last.sequenceNumber() <= table.lastSequenceNumber();
    long after = last != null && continues ? last.sequenceNumber() : TableScan.FROM_THE_START;
    TableScan scan = new TableScan(storage.io(), heartbeat, note);
    if (isCreated(dataset) && (last == null || last.borrowed().isEmpty())) {
      scan.read(table.snapshots().stream().filter(s -> mayBorrow(table, s)).toList(), after);
    } else {
      scan.read(table.snapshots(), after);
      dataset.ifPresent(own -> scan.read(trimmed.of(own), after));
    }
    scan.requireWhole(upstream, name, table);
    return new Places(
        DottedNames.format(name),
        start,
        String.valueOf(table.uuid()),
        table.lastSequenceNumber(),
        directories,
        List.copyOf(borrowed));
  }

  /** A signed snapshot adds no foreign file. A head may have inherited one. */
  private static boolean mayBorrow(TableMetadata table, Snapshot snapshot) {
    return Signature.operationOf(snapshot).isEmpty()
        || table.refs().values().stream()
            .anyMatch(ref -> ref.snapshotId() == snapshot.snapshotId());
  }

  private static boolean isCreated(Optional<Dataset> dataset) {
    return dataset.filter(table -> !table.adopted()).isPresent();
  }

  private static Stream<Location> locations(List<String> places) {
    return places.stream().flatMap(place -> Location.of(place).stream()).map(Location::real);
  }

  /** The other table may be another workspace's, so only the log names it. */
  private static JunctionException unknown(String what, String why) {
    LOG.warn("No file is cleaned while {} cannot be read: {}", what, why);
    return new JunctionException(
        ErrorCode.UNAVAILABLE,
        "Junction cannot read another upstream table, which may use the same files. The worker's log names it.");
  }
}
