package io.junction.commit;

import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.iceberg.hadoop.HadoopTables;

/** Hadoop's local file system without the chmod process that it starts for each new file. */
public final class QuickDisk extends RawLocalFileSystem {
  public static HadoopTables tables() {
    Configuration settings = new Configuration();
    settings.set("fs.file.impl", QuickDisk.class.getName());
    settings.setBoolean("fs.file.impl.disable.cache", true);
    return new HadoopTables(settings);
  }

  @Override
  public void setPermission(Path path, FsPermission permission) {}
}
