package org.apache.spark.sql.execution.bucketing.testing;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.attribute.PosixFilePermissions;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.permission.FsPermission;

/** The local file system without checksums, and without a fork of chmod or ls for each file. */
public class TestFileSystem extends HookedFileSystem {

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
}
