package io.junction.commit.recovery;

import io.junction.commit.Signature;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.catalog.TableIdentifier;
import org.jspecify.annotations.Nullable;

/**
 * A table as the lake has it, whether the index knows it or not.
 *
 * @param pointer the file that the default catalog names, which may be gone
 * @param current what the catalog shows
 * @param newer the metadata files past the pointer, from the one most likely to be the last
 */
record LakeTable(
    UUID id,
    TableIdentifier name,
    @Nullable String pointer,
    @Nullable TableMetadata current,
    List<TableMetadata> newer) {

  /** The table as it is taken to be. */
  Optional<TableMetadata> head() {
    return newer.stream().findFirst().or(() -> Optional.ofNullable(current));
  }

  boolean isAhead() {
    return !newer.isEmpty();
  }

  /** The same table, if its newest file turns out never to have been committed. */
  LakeTable withoutHead() {
    return new LakeTable(id, name, pointer, current, newer.subList(1, newer.size()));
  }

  Stream<SealedSignature> signatures() {
    return head().stream().flatMap(table -> SealedSignature.in(id, table));
  }

  Stream<UUID> marks() {
    return head().stream().flatMap(SealedSignature::marksIn);
  }

  Optional<Snapshot> newestSnapshot() {
    return head().stream()
        .flatMap(table -> table.snapshots().stream())
        .max(Comparator.comparingLong(Snapshot::sequenceNumber));
  }

  /** Whether another operation has added a snapshot since this one's commit. */
  boolean wentOnAfter(UUID operationId) {
    return newestSnapshot()
        .filter(last -> !Signature.operationOf(last).equals(Optional.of(operationId.toString())))
        .isPresent();
  }
}
