package io.junction.commit.recovery;

import io.junction.commit.Signature;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.jspecify.annotations.Nullable;

/**
 * A signature with its seal, as a table holds them. Anyone who commits past the face can write one,
 * so it proves nothing until its seal is opened.
 *
 * @param snapshotId null for the one in the properties of a table, which its create left
 */
record SealedSignature(
    UUID datasetId,
    UUID operationId,
    String principal,
    @Nullable Long snapshotId,
    long timestampMillis,
    String seal) {
  private static final Pattern ID =
      Pattern.compile("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");

  static Stream<SealedSignature> in(UUID datasetId, TableMetadata table) {
    return Stream.concat(
        read(datasetId, table.properties(), null, 0).stream(),
        table.snapshots().stream().flatMap(snapshot -> of(datasetId, snapshot).stream()));
  }

  static Optional<SealedSignature> of(UUID datasetId, Snapshot snapshot) {
    return Optional.ofNullable(snapshot.summary())
        .flatMap(all -> read(datasetId, all, snapshot.snapshotId(), snapshot.timestampMillis()));
  }

  /** The operations whose changes without a snapshot have left their mark on a table. */
  static Stream<UUID> marksIn(TableMetadata table) {
    return table.properties().keySet().stream()
        .filter(key -> key.startsWith(Signature.MARK))
        .flatMap(key -> id(key.substring(Signature.MARK.length())).stream());
  }

  private static Optional<SealedSignature> read(
      UUID datasetId, Map<String, String> entries, @Nullable Long snapshotId, long at) {
    String principal = entries.get(Signature.PRINCIPAL);
    String seal = entries.get(Signature.SEAL);
    return principal == null || seal == null
        ? Optional.empty()
        : id(entries.getOrDefault(Signature.OPERATION_ID, ""))
            .map(id -> new SealedSignature(datasetId, id, principal, snapshotId, at, seal));
  }

  private static Optional<UUID> id(String text) {
    return Optional.of(text).filter(ID.asMatchPredicate()).map(UUID::fromString);
  }
}
