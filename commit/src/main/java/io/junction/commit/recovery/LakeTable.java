package io.junction.commit.recovery;

import io.junction.commit.Signature;
import java.util.Comparator;
import java.util.Iterator;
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
 * @param newer the metadata file past the pointer that is most likely to be the last
 * @param others the rest of those past the pointer, in that order
 */
record LakeTable(
    UUID id,
    TableIdentifier name,
    @Nullable String pointer,
    @Nullable TableMetadata current,
    @Nullable TableMetadata newer,
    Iterator<TableMetadata> others) {

  /** The table as it is taken to be. */
  Optional<TableMetadata> head() {
    return Optional.ofNullable(newer != null ? newer : current);
  }

  boolean isAhead() {
    return newer != null;
  }

  /** The same table with the next of its files. This one must not be used any more. */
  LakeTable next() {
    TableMetadata file = others.hasNext() ? others.next() : null;
    return new LakeTable(id, name, pointer, current, file, others);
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
