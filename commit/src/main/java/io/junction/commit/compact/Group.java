package io.junction.commit.compact;

import java.util.List;
import org.apache.iceberg.FileScanTask;

/** Files of one spec and partition, oldest first, whose rows go into one new file. */
public record Group(List<FileScanTask> files) {
  public long bytes() {
    return files.stream().mapToLong(Group::size).sum();
  }

  static long size(FileScanTask task) {
    return task.file().fileSizeInBytes();
  }

  static String location(FileScanTask task) {
    return task.file().location();
  }
}
