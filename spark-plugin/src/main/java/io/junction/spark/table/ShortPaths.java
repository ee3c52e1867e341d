package io.junction.spark.table;

import java.util.Arrays;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.io.LocationProvider;

/**
 * Leaves out a partition's directories when they are too long for a file system or for S3. Only
 * people read them: Iceberg takes partition values from the manifests.
 */
final class ShortPaths implements LocationProvider {
  private static final long serialVersionUID = 1;
  private static final int MAX_NAME = 255;

  /** Half of S3's limit for a key, which also holds the table's location and the file's name. */
  private static final int MAX_PATH = 512;

  private final LocationProvider iceberg;

  ShortPaths(LocationProvider iceberg) {
    this.iceberg = iceberg;
  }

  @Override
  public String newDataLocation(String filename) {
    return iceberg.newDataLocation(filename);
  }

  @Override
  public String newDataLocation(PartitionSpec spec, StructLike partition, String filename) {
    // The path is URL-encoded, so each character is one byte.
    String path = spec.partitionToPath(partition);
    boolean fits =
        path.length() <= MAX_PATH
            && Arrays.stream(path.split("/", -1)).allMatch(name -> name.length() <= MAX_NAME);
    return fits ? iceberg.newDataLocation(spec, partition, filename) : newDataLocation(filename);
  }
}
