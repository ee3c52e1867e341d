package io.junction.face;

import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.permission.FsPermission;

/** Without its native library Hadoop runs chmod for every file, which is most of the kit's time. */
public final class PlainFiles extends RawLocalFileSystem {
  @Override
  public void setPermission(Path path, FsPermission permission) {}
}
