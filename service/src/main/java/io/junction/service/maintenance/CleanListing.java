package io.junction.service.maintenance;

import static java.util.Objects.requireNonNull;

import io.junction.commit.storage.Storage;
import io.junction.commit.storage.TableFiles;
import io.junction.commit.storage.TableFiles.Listed;
import io.junction.contract.ErrorCode;
import io.junction.contract.JunctionException;
import io.junction.ledger.index.Dataset;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.iceberg.TableMetadata;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.core.exception.SdkException;

/** One comparison of the files in a table's location with those that it needs. */
final class CleanListing {
  /** Thrown when none of the table's files may go. Its message says why. */
  static final class AllStay extends RuntimeException {
    private static final long serialVersionUID = 1L;

    AllStay(String why) {
      super(why, null, false, false);
    }
  }

  private final Dataset table;
  private final Storage storage;
  private final NeededFiles.Walk walk;
  private final Runnable heartbeat;
  private final @Nullable Instant erasingBefore;
  private @Nullable Listed newestMetadata;

  /**
   * Reads nothing yet.
   *
   * @param erasingBefore for an erasure, which takes the log's metadata files and nothing written
   *     later
   */
  CleanListing(
      Dataset table,
      Storage storage,
      NeededFiles.Walk walk,
      Runnable heartbeat,
      @Nullable Instant erasingBefore) {
    this.table = table;
    this.storage = storage;
    this.walk = walk;
    this.heartbeat = heartbeat;
    this.erasingBefore = erasingBefore;
  }

  boolean erasing() {
    return erasingBefore != null;
  }

  TableFiles files() {
    return new TableFiles(storage, requireNonNull(table.location()));
  }

  /** The files that nothing reached before the listing began. */
  void eachUnneeded(Consumer<Listed> action) {
    TableMetadata metadata = catchUp();
    try {
      files().list(file -> judge(file, metadata, action));
    } catch (UncheckedIOException | SdkException e) {
      throw new JunctionException(
          ErrorCode.UNAVAILABLE,
          "Clean deletes nothing from " + table.fullName() + " while it cannot list its files.",
          e);
    }
  }

  private void judge(Listed file, TableMetadata metadata, Consumer<Listed> action) {
    heartbeat.run();
    int ahead = CleanRules.versionsAhead(file.path(), metadata);
    if (ahead > 0) {
      if (newestMetadata == null || file.modifiedAt().isAfter(newestMetadata.modifiedAt())) {
        newestMetadata = file;
      }
    } else if (!needs(file.path())
        && !CleanRules.isHidden(file.path())
        && (erasingBefore == null || file.modifiedAt().isBefore(erasingBefore))) {
      action.accept(file);
    }
  }

  boolean needs(String path) {
    return walk.needs(path) || (!erasing() && walk.logs(path));
  }

  /** Learns of the commits since the last call, one of which may have set gc.enabled. */
  TableMetadata catchUp() {
    TableMetadata metadata = walk.catchUp();
    Optional<String> why = CleanRules.whyAllStay(table, metadata, storage.warehouse());
    if (why.isPresent()) {
      throw new AllStay(why.get());
    } else if (newestMetadata != null
        && CleanRules.versionsAhead(newestMetadata.path(), metadata) > 1
        && newestMetadata.modifiedAt().toEpochMilli() > metadata.lastUpdatedMillis()) {
      throw new AllStay(CleanRules.BEHIND);
    }
    return metadata;
  }
}
