package io.junction.catalog.fence;

import java.util.Optional;
import java.util.UUID;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.UpdateRequirement;

/**
 * What a table's metadata proves about an intent. It rests on one fact of Iceberg's format from
 * version 2 on: each sequence number is used once.
 */
public enum Evidence {
  /** The table holds the intent's snapshot, or is the table that it creates. */
  LANDED,
  /** Another snapshot holds its sequence number, so no copy of it can ever land. */
  LOST,
  /** Its sequence number is unused, so a copy on its way may still land. */
  UNDECIDED,
  /** What would tell was removed behind the face's back. */
  UNVERIFIABLE;

  static Evidence of(UUID operationId, Commit intent, Optional<TableMetadata> found) {
    if (intent.creates()) {
      // Nobody else knows the physical name.
      return found.isPresent() ? LANDED : UNDECIDED;
    } else if (found.isEmpty() || !sameTable(intent, found.get())) {
      return UNVERIFIABLE;
    }
    TableMetadata table = found.get();
    Snapshot first = intent.snapshots().get(0);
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
    boolean heldByAnother =
        table.snapshots().stream()
            .anyMatch(
                s ->
                    s.sequenceNumber() == first.sequenceNumber()
                        && s.snapshotId() != first.snapshotId());
    return heldByAnother ? LOST : UNVERIFIABLE;
  }

  private static boolean sameTable(Commit intent, TableMetadata table) {
    return intent.requirements().stream()
        .noneMatch(
            r ->
                r instanceof UpdateRequirement.AssertTableUUID uuid
                    && !uuid.uuid().equalsIgnoreCase(table.uuid()));
  }
}
