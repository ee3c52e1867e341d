package io.junction.chaos;

import io.junction.lab.Inspector;
import java.io.File;
import java.time.Duration;
import java.time.Instant;

/**
 * Clean spares a new file, since another engine may be about to commit it. Once every engine has
 * its answer, this spares a run that wait, by dating the files back. Those in S3 keep their dates.
 */
final class FileAges {
  private static final Duration AGE = Duration.ofDays(1);

  private FileAges() {}

  /** It dates a file once, since Clean starts over with one whose date has changed. */
  static void skipTheWait(Inspector inspector) {
    long old = Instant.now().minus(AGE).toEpochMilli();
    for (var path : inspector.files()) {
      File file = inspector.directory().resolve(path).toFile();
      if (file.lastModified() > old) {
        // False if Clean has just deleted it.
        boolean unused = file.setLastModified(old);
      }
    }
  }
}
