package io.junction.commit.recovery;

import static java.util.Comparator.comparingInt;

import com.fasterxml.jackson.core.JacksonException;
import io.junction.commit.storage.Listings;
import io.junction.commit.storage.Storage;
import io.junction.commit.storage.SyncingFileIO;
import io.junction.commit.upstream.UpstreamGateway;
import io.junction.ledger.index.Workspace;
import io.junction.ledger.recovery.CatalogPointers;
import jakarta.inject.Inject;
import java.io.EOFException;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.hadoop.fs.ChecksumException;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.NotFoundException;

/**
 * Reads tables past the index. A REST catalog is asked. The default catalog has gone back with the
 * ledger, so its tables are looked up in the storage, where each commit has left a numbered file.
 */
final class LakeTables {
  private static final Pattern METADATA_FILE =
      Pattern.compile("([0-9]{1,9})-[0-9a-f-]{36}((?:\\.gz)?\\.metadata\\.json)");

  /** A worker that dies can leave a file that never was committed, so the last may not count. */
  private static final int MAX_NEWER_FILES = 8;

  private final UpstreamGateway upstream;
  private final Storage storage;
  private final Listings listings;
  private final CatalogPointers pointers;

  @Inject
  LakeTables(
      UpstreamGateway upstream, Storage storage, Listings listings, CatalogPointers pointers) {
    this.upstream = upstream;
    this.storage = storage;
    this.listings = listings;
    this.pointers = pointers;
  }

  /** The physical names in a workspace's own namespace. */
  List<TableIdentifier> namesIn(Workspace workspace) {
    Namespace namespace = Namespace.of(workspace.upstreamNamespace());
    return upstream.sharesLedgerDatabase()
        ? listings.namesIn(storage.warehouse() + "/" + namespace).stream()
            .map(name -> TableIdentifier.of(namespace, name))
            .toList()
        : upstream.tablesIfExists(namespace).orElse(List.of());
  }

  LakeTable read(UUID id, TableIdentifier name) {
    if (!upstream.sharesLedgerDatabase()) {
      return new LakeTable(id, name, null, upstream.find(name).orElse(null), List.of());
    }
    Optional<String> pointer = pointers.find(name.namespace().toString(), name.name());
    String directory =
        pointer
            .map(file -> StringUtils.substringBeforeLast(file, "/"))
            .orElse(storage.warehouse() + "/" + name.namespace() + "/" + name.name() + "/metadata");
    TableMetadata current = pointer.flatMap(this::metadataAt).orElse(null);
    int version = pointer.map(LakeTables::versionOf).orElse(-1);
    List<TableMetadata> newer =
        listings.namesIn(directory).stream()
            .map(file -> directory + "/" + file)
            .filter(file -> versionOf(file) > version)
            .sorted(comparingInt(LakeTables::versionOf).reversed())
            .limit(MAX_NEWER_FILES)
            .flatMap(file -> metadataAt(file).stream())
            .filter(table -> current == null || table.uuid().equals(current.uuid()))
            // Of two files with one number, the later was written because the first had not landed.
            .sorted(
                comparingInt((TableMetadata table) -> versionOf(table.metadataFileLocation()))
                    .thenComparingLong(TableMetadata::lastUpdatedMillis)
                    .reversed())
            .toList();
    return new LakeTable(id, name, pointer.orElse(null), current, newer);
  }

  /**
   * Copies a metadata file, for the catalog to point at. The worker that wrote it may still be
   * running, and would delete it on finding that the pointer has moved.
   */
  String copy(TableMetadata table) {
    String original = table.metadataFileLocation();
    Matcher name = nameOf(original).findFirst().orElseThrow();
    String copy =
        "%s/%s-%s%s"
            .formatted(
                StringUtils.substringBeforeLast(original, "/"),
                name.group(1),
                UUID.randomUUID(),
                name.group(2));
    TableMetadataParser.overwrite(
        table, new SyncingFileIO(storage.io(), storage.disk()).newOutputFile(copy));
    return copy;
  }

  /** Empty if the file is gone, or was cut short. */
  private Optional<TableMetadata> metadataAt(String location) {
    try {
      return Optional.of(TableMetadataParser.read(storage.io(), location));
    } catch (Storage.Unreachable e) {
      throw e;
    } catch (NotFoundException | IllegalArgumentException e) {
      return Optional.empty();
    } catch (RuntimeException e) {
      if (ExceptionUtils.indexOfType(e, JacksonException.class) >= 0
          || ExceptionUtils.indexOfType(e, ChecksumException.class) >= 0
          || ExceptionUtils.indexOfType(e, EOFException.class) >= 0) {
        return Optional.empty();
      }
      throw e;
    }
  }

  private static int versionOf(String location) {
    return nameOf(location).mapToInt(name -> Integer.parseInt(name.group(1))).findAny().orElse(-1);
  }

  private static Stream<Matcher> nameOf(String location) {
    return Stream.of(METADATA_FILE.matcher(StringUtils.substringAfterLast(location, "/")))
        .filter(Matcher::matches);
  }
}
