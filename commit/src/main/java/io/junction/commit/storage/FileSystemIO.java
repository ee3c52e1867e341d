package io.junction.commit.storage;

import java.io.IOException;
import java.io.UncheckedIOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.iceberg.hadoop.HadoopFileIO;
import org.apache.iceberg.hadoop.HadoopInputFile;
import org.apache.iceberg.hadoop.HadoopOutputFile;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.jspecify.annotations.Nullable;

/**
 * Hadoop's file systems. It keeps the local one, which Hadoop would make anew for each file when
 * its cache is off.
 */
final class FileSystemIO extends HadoopFileIO {
  private static final long serialVersionUID = 1L;

  private transient volatile @Nullable FileSystem local;

  FileSystemIO(Configuration settings) {
    super(settings);
  }

  @Override
  public InputFile newInputFile(String location) {
    return HadoopInputFile.fromLocation(location, fileSystemOf(new Path(location)));
  }

  @Override
  public InputFile newInputFile(String location, long length) {
    return length > 0
        ? HadoopInputFile.fromLocation(location, length, fileSystemOf(new Path(location)))
        : newInputFile(location);
  }

  @Override
  public OutputFile newOutputFile(String location) {
    Path path = new Path(location);
    return HadoopOutputFile.fromPath(path, fileSystemOf(path), getConf());
  }

  private FileSystem fileSystemOf(Path path) {
    boolean isLocal = "file".equals(path.toUri().getScheme());
    FileSystem known = local;
    if (isLocal && known != null) {
      return known;
    }
    try {
      FileSystem found = path.getFileSystem(getConf());
      if (isLocal) {
        local = found;
      }
      return found;
    } catch (IOException e) {
      throw new UncheckedIOException("There is no file system for " + path, e);
    }
  }
}
