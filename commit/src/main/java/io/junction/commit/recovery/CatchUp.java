package io.junction.commit.recovery;

import static java.util.stream.Collectors.toSet;

import io.junction.commit.upstream.Upstream;
import io.junction.commit.upstream.UpstreamGateway;
import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.ledger.db.Database;
import io.junction.ledger.index.Dataset;
import io.junction.ledger.index.Workspace;
import io.junction.ledger.index.Workspaces;
import io.junction.ledger.recovery.CatalogPointers;
import io.junction.ledger.recovery.Comparisons;
import io.junction.ledger.recovery.RecoveredEntries;
import io.junction.ledger.recovery.SealFiles;
import io.junction.ledger.recovery.SealSources;
import io.junction.ledger.recovery.SealedWrite;
import jakarta.inject.Inject;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.iceberg.catalog.TableIdentifier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Brings one workspace's ledger, index and pointers up to its lake, all at once or not at all. */
final class CatchUp {
  /** The catalog or the epoch has moved on since the lake was read. */
  private static final class Outdated extends RuntimeException {
    private static final long serialVersionUID = 1L;
  }

  private static final Logger LOG = LoggerFactory.getLogger(CatchUp.class);
  private static final int MAX_TRIES = 5;
  private static final Pattern PHYSICAL_NAME =
      Pattern.compile("ds_([0-9a-f]{8})([0-9a-f]{4})([0-9a-f]{4})([0-9a-f]{4})([0-9a-f]{12})");

  private final Database db;
  private final Workspaces workspaces;
  private final Comparisons comparisons;
  private final SealSources sources;
  private final UpstreamGateway upstream;
  private final LakeTables lake;
  private final RemovedSeals removed;
  private final SealFiles sealFiles;
  private final CatalogPointers pointers;
  private final RecoveredEntries entries;

  @Inject
  CatchUp(
      Database db,
      Workspaces workspaces,
      Comparisons comparisons,
      SealSources sources,
      UpstreamGateway upstream,
      LakeTables lake,
      RemovedSeals removed,
      SealFiles sealFiles,
      CatalogPointers pointers,
      RecoveredEntries entries) {
    this.db = db;
    this.workspaces = workspaces;
    this.comparisons = comparisons;
    this.sources = sources;
    this.upstream = upstream;
    this.lake = lake;
    this.removed = removed;
    this.sealFiles = sealFiles;
    this.pointers = pointers;
    this.entries = entries;
  }

  void run(UUID workspaceId) {
    for (int tries = 1; ; tries++) {
      try {
        runOnce(workspaces.get(workspaceId));
        return;
      } catch (JunctionException e) {
        throw e;
      } catch (RuntimeException e) {
        if (!(e instanceof Outdated) || tries == MAX_TRIES) {
          LOG.warn("Workspace {} could not be compared with the lake", workspaceId, e);
          throw new JunctionException(
              ErrorCode.UNAVAILABLE,
              "The ledger could not be compared with the lake since PostgreSQL started. Send the request again with the same key.",
              e);
        }
      }
    }
  }

  private void runOnce(Workspace workspace) {
    String epoch = comparisons.epoch();
    List<Dataset> indexed = comparisons.tablesOf(workspace.id());
    Set<UUID> unreadable = new HashSet<>();
    List<LakeTable> found = read(workspace, indexed, unreadable);
    // After the tables, since a seal is saved before its snapshot is removed.
    List<String> files = removed.unknownFiles(workspace.id());
    Comparison comparison =
        new Comparison(
            comparisons,
            new Seals(sources.secret()),
            found,
            indexed.stream().filter(CatchUp::wasCreated).map(Dataset::id).collect(toSet()),
            files.stream().flatMap(file -> removed.read(file).stream()).toList(),
            unreadable);
    List<SealedWrite> writes = comparison.decide();
    List<Runnable> moves = comparison.ahead(writes).stream().map(this::prepareMove).toList();
    Set<UUID> held = comparison.held();
    int entered =
        db.transaction(
            h -> {
              if (!comparisons.lock(workspace.id(), epoch)) {
                throw new Outdated();
              }
              moves.forEach(Runnable::run);
              int count = 0;
              for (SealedWrite write : writes) {
                if (entries.enter(workspace, write)) {
                  Comparison.tablesOf(write).forEach(held::add);
                  count++;
                }
              }
              files.forEach(file -> sealFiles.add(workspace.id(), file));
              comparisons.finish(workspace.id(), epoch, held, comparison.leftOut());
              return count;
            });
    if (entered > 0 || !moves.isEmpty()) {
      LOG.warn(
          "The ledger of workspace {} was behind the lake: {} writes were entered again, and {} tables moved on to their newest metadata",
          workspace.name(),
          entered,
          moves.size());
    }
  }

  /** One broken table must not stop its workspace. It takes no commit until it has been read. */
  private List<LakeTable> read(Workspace workspace, List<Dataset> indexed, Set<UUID> unreadable) {
    Map<TableIdentifier, UUID> names = new HashMap<>();
    for (TableIdentifier name : lake.namesIn(workspace)) {
      var parts = PHYSICAL_NAME.matcher(name.name());
      if (parts.matches()) {
        names.put(name, UUID.fromString(parts.replaceFirst("$1-$2-$3-$4-$5")));
      }
    }
    indexed.forEach(table -> names.put(Upstream.nameOf(table), table.id()));
    List<LakeTable> found = new ArrayList<>();
    names.forEach(
        (name, id) -> {
          try {
            Optional.of(lake.read(id, name)).filter(this::mayHaveNews).ifPresent(found::add);
          } catch (RuntimeException e) {
            upstream.ping();
            // Its entry would be given up for want of evidence, and its files deleted.
            if (indexed.stream().anyMatch(table -> table.id().equals(id) && !wasCreated(table))) {
              throw e;
            }
            LOG.warn("Table {} could not be compared with the ledger: {}", name, e.toString());
            unreadable.add(id);
          }
        });
    return found;
  }

  /** The others are let go at once, since a workspace's metadata need not fit in memory. */
  private boolean mayHaveNews(LakeTable table) {
    Set<UUID> writers =
        Stream.concat(table.signatures().map(SealedSignature::operationId), table.marks())
            .collect(toSet());
    return table.isAhead()
        || table.head().isEmpty()
        || !comparisons.committed(writers).containsAll(writers);
  }

  private Runnable prepareMove(LakeTable table) {
    String copy = lake.copy(table.head().orElseThrow());
    TableIdentifier name = table.name();
    return () -> {
      if (!pointers.move(name.namespace().toString(), name.name(), table.pointer(), copy)) {
        throw new Outdated();
      }
    };
  }

  private static boolean wasCreated(Dataset table) {
    return table.state() == Dataset.Stage.LIVE || table.state() == Dataset.Stage.DROPPED;
  }
}
