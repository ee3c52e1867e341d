package io.junction.commit.recovery;

import com.fasterxml.jackson.core.JacksonException;
import io.junction.commit.storage.Listings;
import io.junction.commit.storage.Storage;
import io.junction.commit.storage.SyncingFileIO;
import io.junction.commit.upstream.UpstreamGateway;
import io.junction.ledger.index.Workspace;
import io.junction.ledger.recovery.CatalogPointers;
import jakarta.inject.Inject;
import java.io.EOFException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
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
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reads tables past the index. A REST catalog is asked. The default catalog has gone back with the
 * ledger, so its tables are looked up in the storage, where each commit has left a numbered file.
 */
final class LakeTables {
  private static final Logger LOG = LoggerFactory.getLogger(LakeTables.class);
  private static final Pattern METADATA_FILE =
      Pattern.compile("([0-9]{1,9})-[0-9a-f-]{36}((?:\\.gz)?\\.metadata\\.json)");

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
      TableMetadata found = upstream.find(name).orElse(null);
      return new LakeTable(id, name, null, found, null, Collections.emptyIterator());
    }
    Optional<String> pointer = pointers.find(name.namespace().toString(), name.name());
    String directory =
        pointer
            .map(file -> StringUtils.substringBeforeLast(file, "/"))
            .orElse(storage.warehouse() + "/" + name.namespace() + "/" + name.name() + "/metadata");
    TableMetadata current = pointer.flatMap(this::metadataAt).orElse(null);
    int version = pointer.map(LakeTables::versionOf).orElse(-1);
    Map<Integer, List<String>> byVersion = new TreeMap<>(Comparator.reverseOrder());
    listings.namesIn(directory).stream()
        .map(file -> directory + "/" + file)
        .filter(file -> versionOf(file) > version)
        .forEach(
            file -> byVersion.computeIfAbsent(versionOf(file), v -> new ArrayList<>()).add(file));
    Iterator<TableMetadata> newer =
        byVersion.values().stream()
            .flatMap(this::lastFirst)
            .filter(table -> current == null || table.uuid().equals(current.uuid()))
            .iterator();
    return new LakeTable(id, name, pointer.orElse(null), current, null, newer).next();
  }

  /** Of two files with one number, the later was written because the first had not landed. */
  private Stream<TableMetadata> lastFirst(List<String> files) {
    if (files.size() > 1) {
      LOG.warn("These files have one number, and the last that was written counts: {}", files);
    }
    return files.stream()
        .flatMap(file -> metadataAt(file).stream())
        .sorted(Comparator.comparingLong(TableMetadata::lastUpdatedMillis).reversed());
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
