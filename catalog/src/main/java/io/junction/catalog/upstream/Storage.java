package io.junction.catalog.upstream;

import java.io.IOException;
import java.io.UncheckedIOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.hadoop.HadoopFileIO;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.util.LocationUtil;

/** The files of the tables. */
public final class Storage {
  private final String warehouse;
  private final HadoopFileIO io = new HadoopFileIO(new Configuration());

  /** Takes a directory, or a URI of a file system that Hadoop's client knows. */
  public Storage(String warehouse) {
    this.warehouse =
        LocationUtil.stripTrailingSlash(
            warehouse.startsWith("/") ? "file:" + warehouse : warehouse);
  }

  /** Where new tables go. */
  public String warehouse() {
    return warehouse;
  }

  public FileIO io() {
    return io;
  }

  /** Deletes everything at a location. */
  public void deleteAll(String location) {
    io.deletePrefix(location + "/");
    // Hadoop reports a failed delete by a return value, which Iceberg drops.
    if (io.newInputFile(location).exists()) {
      throw new UncheckedIOException(new IOException("The worker may not delete " + location));
    }
  }
}
