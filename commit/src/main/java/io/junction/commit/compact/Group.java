package io.junction.commit.compact;

import java.util.List;
import org.apache.iceberg.FileScanTask;

/** Files of one spec and partition, oldest first, whose rows go into one new file. */
public record Group(List<FileScanTask> files) {
  public long bytes() {
    return files.stream().mapToLong(Group::size).sum();
  }

  /** How many files are opened for it. A shared delete file is read again for each data file. */
  static long reads(FileScanTask task) {
    return 1L + task.deletes().size();
  }

  static long size(FileScanTask task) {
    return task.file().fileSizeInBytes();
  }

  static String location(FileScanTask task) {
    return task.file().location();
  }
}
