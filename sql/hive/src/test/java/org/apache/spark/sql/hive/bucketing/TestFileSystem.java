package org.apache.spark.sql.hive.bucketing;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.attribute.PosixFilePermissions;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.util.Progressable;

/**
 * The local file system without a fork of chmod for each file, and with a hook before each call.
 */
public class TestFileSystem extends RawLocalFileSystem {
  /** Sees the name and the path of a call, and may throw in its place. */
  interface Hook {
    void before(String call, Path path) throws IOException;
  }

  static final Hook NO_HOOK = (call, path) -> {};
  static volatile Hook hook = NO_HOOK;

  /** Runs when a new file exists and has yet to get its permissions. */
  static volatile Hook whileCreating = NO_HOOK;

  /** What {@code fs.file.impl} names: some libraries insist on a {@code LocalFileSystem}. */
  public static class Local extends LocalFileSystem {
    public Local() {
      super(new TestFileSystem());
      setWriteChecksum(false);
      setVerifyChecksum(false);
    }
  }

  @Override
  public void setPermission(Path path, FsPermission permission) throws IOException {
    whileCreating.before("chmod", path);
    Files.setPosixFilePermissions(
        pathToFile(path).toPath(),
        PosixFilePermissions.fromString(
            permission.getUserAction().SYMBOL
                + permission.getGroupAction().SYMBOL
                + permission.getOtherAction().SYMBOL));
  }

  @Override
  public FileStatus getFileStatus(Path path) throws IOException {
    FileStatus lazy = super.getFileStatus(path);
    String user = System.getProperty("user.name");
    return new FileStatus(
        lazy.getLen(),
        lazy.isDirectory(),
        1,
        lazy.getBlockSize(),
        lazy.getModificationTime(),
        0,
        FsPermission.getDirDefault(),
        user,
        user,
        lazy.getPath());
  }

  @Override
  public FSDataInputStream open(Path path, int buffer) throws IOException {
    hook.before("open", path);
    return super.open(path, buffer);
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
    hook.before("create", path);
    return super.create(path, permission, overwrite, buffer, replication, block, progress);
  }

  @Override
  public FileStatus[] listStatus(Path path) throws IOException {
    hook.before("list", path);
    return super.listStatus(path);
  }

  @Override
  public boolean rename(Path from, Path to) throws IOException {
    hook.before("rename", to);
    return super.rename(from, to);
  }

  @Override
  public boolean delete(Path path, boolean recursive) throws IOException {
    if (!path.getName().endsWith(".crc")) {
      hook.before("delete", path);
    }
    return super.delete(path, recursive);
  }
}
