package io.junction.commit.rules;

import io.junction.commit.Commit;
import io.junction.commit.Signature;
import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.contract.Statement;
import io.junction.ledger.access.Privilege;
import io.junction.ledger.operation.Operation;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.apache.iceberg.MetadataUpdate;
import org.apache.iceberg.MetadataUpdate.AddSnapshot;
import org.apache.iceberg.MetadataUpdate.SetSnapshotRef;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.UpdateRequirement;
import org.apache.iceberg.util.LocationUtil;
import org.apache.iceberg.util.PropertyUtil;
import org.apache.iceberg.util.SnapshotUtil;
import org.jspecify.annotations.Nullable;

/** What a commit may do. These rules keep true what the fence's proofs assume. */
public final class CommitRules {
  private static final String MAIN = SnapshotRef.MAIN_BRANCH;

  /** How the verbs start whose overwrite also holds a new definition. */
  private static final String REPLACE_TABLE = "REPLACE TABLE";

  private CommitRules() {}

  /** The privileges that a commit to an existing table needs. */
  public static Set<Privilege> privileges(Commit commit) {
    Set<Privilege> needed = EnumSet.noneOf(Privilege.class);
    for (MetadataUpdate update : commit.updates()) {
      needed.add(
          writesData(update) || StatisticsRules.sets(update)
              ? Privilege.TABLE_WRITE_DATA
              : Privilege.TABLE_ALTER);
    }
    if (commit.replaces()) {
      needed.add(Privilege.TABLE_WRITE_DATA);
    }
    return needed.isEmpty() ? EnumSet.of(Privilege.TABLE_WRITE_DATA) : needed;
  }

  /** A statement's commit must be the kind of change that the gate admitted. */
  public static void checkMatches(Operation op, Commit commit) {
    boolean matches =
        switch (op.action()) {
          case WRITE_DATA ->
              addsOneSnapshotToMain(commit)
                  && (commit.updates().size() == 2
                      || op.verb().startsWith(REPLACE_TABLE)
                      || op.verb().equals(Statement.UNDO));
          case ALTER_TABLE -> commit.updates().stream().noneMatch(CommitRules::touchesHistory);
          default -> false;
        };
    if (!matches) {
      throw refused("This commit is not the kind of change that the statement was admitted for.");
    }
  }

  /**
   * Checks a commit against the table as it is, and returns it with the assertions that keep the
   * check true until it lands.
   *
   * @param base null for a create
   * @param location the table's own location
   */
  public static Commit check(Commit commit, @Nullable TableMetadata base, String location) {
    commit
        .updatesOf(MetadataUpdate.SetProperties.class)
        .forEach(set -> PropertyRules.checkSet(withoutSignature(set.updated())));
    commit
        .updatesOf(MetadataUpdate.RemoveProperties.class)
        .forEach(remove -> PropertyRules.checkRemoved(remove.removed()));
    TableMetadata after = applied(commit, base);
    if (after.formatVersion() < 2) {
      throw refused("Tables must be of format version 2 or later.");
    } else if (!after.location().equals(location)) {
      throw refused("A table's location cannot be chosen or changed.");
    } else if (base != null && !Objects.equals(after.uuid(), base.uuid())) {
      throw refused("A table's UUID cannot be changed.");
    } else if (commit.removesMain() && base != null) {
      throw refused("The branch main cannot be removed. Overwrite or replace the table.");
    }
    ColumnRules.check(base, after);
    checkFiles(commit, after);
    return base == null
        ? commit
        : checkHistory(commit, base, after)
            .asserting(new UpdateRequirement.AssertTableUUID(base.uuid()));
  }

  private static TableMetadata applied(Commit commit, @Nullable TableMetadata base) {
    try {
      TableMetadata after = commit.applyTo(base);
      // An upstream would fail on these only once the commit is past the fence.
      PropertyUtil.validateCommitProperties(after.properties());
      TableMetadataParser.Codec.fromName(
          after.property(
              TableProperties.METADATA_COMPRESSION, TableProperties.METADATA_COMPRESSION_DEFAULT));
      return after;
    } catch (RuntimeException e) {
      throw new JunctionException(
          ErrorCode.INVALID_REQUEST,
          "The change is not valid for this table: " + e.getMessage(),
          e);
    }
  }

  private static Commit checkHistory(Commit commit, TableMetadata base, TableMetadata after) {
    if (base.currentSnapshot() != null && after.currentSnapshot() == null) {
      throw refused("The snapshot at the head of main cannot be removed.");
    }
    long next = base.lastSequenceNumber() + 1;
    for (Snapshot snapshot : commit.snapshots()) {
      if (snapshot.sequenceNumber() != next++) {
        throw refused("Snapshots must take the table's next sequence numbers in order.");
      }
    }
    Commit checked = commit;
    if (base.currentSnapshot() == null && !commit.snapshots().isEmpty()) {
      if (after.currentSnapshot() == null) {
        throw refused("A table's first snapshot must go on the branch main.");
      }
      checked = checked.asserting(new UpdateRequirement.AssertRefSnapshotID(MAIN, null));
    } else if (commit.snapshots().stream().anyMatch(s -> s.parentId() == null)) {
      throw refused("Only a table's first snapshot may have no parent.");
    }
    for (Map.Entry<String, SnapshotRef> before : base.refs().entrySet()) {
      SnapshotRef now = after.ref(before.getKey());
      long head = before.getValue().snapshotId();
      if (before.getValue().isBranch() && now != null && now.snapshotId() != head) {
        if (!SnapshotUtil.isAncestorOf(now.snapshotId(), head, after::snapshot)) {
          throw refused(
              "The branch %s cannot move backwards: that would hide committed writes."
                  .formatted(before.getKey()));
        }
        checked =
            checked.asserting(new UpdateRequirement.AssertRefSnapshotID(before.getKey(), head));
      }
    }
    return checked;
  }

  private static void checkFiles(Commit commit, TableMetadata table) {
    if (commit.snapshots().stream().anyMatch(s -> s.operation() == null)) {
      throw refused("A snapshot needs a summary with its operation.");
    }
    List<String> paths = new ArrayList<>();
    commit.snapshots().forEach(s -> paths.add(String.valueOf(s.manifestListLocation())));
    commit
        .updatesOf(MetadataUpdate.SetStatistics.class)
        .forEach(u -> paths.add(u.statisticsFile().path()));
    commit
        .updatesOf(MetadataUpdate.SetPartitionStatistics.class)
        .forEach(u -> paths.add(u.partitionStatisticsFile().path()));
    // Only a table that was adopted with it can have this property.
    String directory = table.property(TableProperties.WRITE_METADATA_LOCATION, table.location());
    String home = LocationUtil.stripTrailingSlash(directory) + "/";
    if (paths.stream().anyMatch(path -> !path.startsWith(home) || path.contains("/../"))) {
      throw refused("A commit's files must be inside the table's own location.");
    }
  }

  /** Signing drops these, and a staged create echoes them. */
  private static Map<String, String> withoutSignature(Map<String, String> properties) {
    Map<String, String> others = new HashMap<>(properties);
    others.keySet().removeIf(Signature::isOurs);
    return others;
  }

  private static boolean addsOneSnapshotToMain(Commit commit) {
    return commit.snapshots().size() == 1
        && commit.updates().stream().filter(CommitRules::touchesHistory).count() == 2
        && commit.updatesOf(SetSnapshotRef.class).stream()
            .filter(ref -> ref.name().equals(MAIN))
            .anyMatch(ref -> ref.snapshotId() == commit.snapshots().get(0).snapshotId());
  }

  private static boolean writesData(MetadataUpdate update) {
    return update instanceof AddSnapshot || update instanceof SetSnapshotRef;
  }

  /** Whether an update adds or removes a snapshot, a branch or a tag. */
  public static boolean touchesHistory(MetadataUpdate update) {
    return writesData(update)
        || update instanceof MetadataUpdate.RemoveSnapshots
        || update instanceof MetadataUpdate.RemoveSnapshotRef;
  }

  private static JunctionException refused(String why) {
    return new JunctionException(ErrorCode.VERB_NOT_ALLOWED, why);
  }
}
