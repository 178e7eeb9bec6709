package org.apache.spark.sql.execution.bucketing.testing;

import java.io.IOException;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.util.Progressable;

/** Hadoop's own local file system, with {@link Hooks}. */
public class HookedFileSystem extends RawLocalFileSystem {
  /** What {@code fs.file.impl} names. It keeps checksums, as Hadoop's does. */
  public static class Local extends LocalFileSystem {
    public Local() {
      super(new HookedFileSystem());
    }
  }

  @Override
  public void setPermission(Path path, FsPermission permission) throws IOException {
    Hooks.whileCreating.at("chmod", path);
    super.setPermission(path, permission);
  }

  @Override
  public FSDataInputStream open(Path path, int buffer) throws IOException {
    return Hooks.reading("open", path, () -> super.open(path, buffer));
  }

  @Override
  public FSDataOutputStream create(
      Path path,
      FsPermission permission,
      boolean overwrite,
      int buffer,
      short replication,
      long block,
      Progressable progress)
      throws IOException {
    return Hooks.changing(
        "create",
        path,
        () -> super.create(path, permission, overwrite, buffer, replication, block, progress));
  }

  @Override
  public FileStatus[] listStatus(Path path) throws IOException {
    return Hooks.reading("list", path, () -> super.listStatus(path));
  }

  @Override
  public boolean rename(Path from, Path to) throws IOException {
    return Hooks.changing("rename", to, () -> super.rename(from, to));
  }

  @Override
  public boolean delete(Path path, boolean recursive) throws IOException {
    return Hooks.changing("delete", path, () -> super.delete(path, recursive));
  }
}
