package io.junction.commit.compact;

import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.LocationProviders;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.LocationProvider;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.util.Tasks;

/** The files that one compaction has written, all in the table's own directories. */
final class NewFiles {
  private final FileIO io;
  private final LocationProvider locations;
  private final Set<String> written = ConcurrentHashMap.newKeySet();

  NewFiles(TableMetadata table, FileIO io) {
    this.io = io;
    Map<String, String> properties = new HashMap<>(table.properties());
    // An adopted table may name a class that only its other engines have.
    properties.remove(TableProperties.WRITE_LOCATION_PROVIDER_IMPL);
    this.locations = LocationProviders.locationsFor(table.location(), properties);
  }

  OutputFile create(String prefix, FileFormat format) {
    String location =
        locations.newDataLocation(format.addExtension(prefix + "-" + UUID.randomUUID()));
    written.add(location);
    return io.newOutputFile(location);
  }

  void addAll(Collection<String> more) {
    written.addAll(more);
  }

  void deleteAllBut(Set<String> kept) {
    delete(written.stream().filter(location -> !kept.contains(location)).toList());
  }

  /** A file that cannot be deleted now is left to Clean. */
  void delete(List<String> unused) {
    Tasks.foreach(unused).suppressFailureWhenFinished().run(io::deleteFile);
    unused.forEach(written::remove);
  }
}
