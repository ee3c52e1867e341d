package io.junction.commit;

import java.util.Comparator;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.UpdateRequirement;

/**
 * What a table's metadata proves about an intent. It rests on one fact of Iceberg's format from
 * version 2 on: each sequence number is used once. An intent without a snapshot asserts the head of
 * main instead, which never moves back.
 */
public enum Evidence {
  /** The table holds the intent's snapshot or mark, or is the table that it creates. */
  LANDED,
  /** Another snapshot has taken its place, so no copy of it can ever land. */
  LOST,
  /** Its place is free, so a copy on its way may still land. */
  UNDECIDED,
  /** What would tell was removed behind the face's back. */
  UNVERIFIABLE;

  /**
   * That on a change set, which lands whole or not at all. Each constant overrules the later ones.
   */
  static Evidence of(Stream<Evidence> tables) {
    return tables.min(Comparator.naturalOrder()).orElse(UNDECIDED);
  }

  static Evidence of(UUID operationId, Commit intent, Optional<TableMetadata> found) {
    if (intent.creates()) {
      // Nobody else knows the physical name.
      return found.isPresent() ? LANDED : UNDECIDED;
    } else if (found.isEmpty() || !sameTable(intent, found.get())) {
      return UNVERIFIABLE;
    }
    TableMetadata table = found.get();
    if (intent.snapshots().isEmpty()) {
      return Signature.isMarked(table, operationId)
          ? LANDED
          : intent.assertsMainAt(Commit.headOf(table)) ? UNDECIDED : LOST;
    }
    Snapshot last = intent.lastSnapshot().orElseThrow();
    Snapshot ours = table.snapshot(last.snapshotId());
    if (ours != null) {
      // A resend with an ordinary token can bring one snapshot under two operations.
      return Signature.operationOf(ours).map(operationId.toString()::equals).orElse(true)
          ? LANDED
          : LOST;
    } else if (!intent.overtakenIn(table)) {
      return UNDECIDED;
    }
    return table.snapshots().stream().anyMatch(intent::displacedBy) ? LOST : UNVERIFIABLE;
  }

  private static boolean sameTable(Commit intent, TableMetadata table) {
    return intent.requirements().stream()
        .noneMatch(
            r ->
                r instanceof UpdateRequirement.AssertTableUUID uuid
                    && !uuid.uuid().equalsIgnoreCase(table.uuid()));
  }
}
