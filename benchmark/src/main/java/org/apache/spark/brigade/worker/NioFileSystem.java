package org.apache.spark.brigade.worker;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.Set;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.permission.FsPermission;

/**
 * Hadoop's local file system without its forks of {@code chmod} and {@code ls}, which cost more
 * than a small file's write. Like HDFS, it lists by name and does not rename onto a file.
 */
public class NioFileSystem extends LocalFileSystem {
  public NioFileSystem() {
    super(new Raw());
  }

  @Override
  public boolean rename(Path source, Path target) throws IOException {
    if (Files.isRegularFile(pathToFile(target).toPath())) {
      return false;
    }
    return super.rename(source, target);
  }

  private static final class Raw extends RawLocalFileSystem {
    private static final int OWNER_READ_BIT = 1 << 8;

    @Override
    public void setPermission(Path path, FsPermission permission) throws IOException {
      Set<PosixFilePermission> granted = EnumSet.noneOf(PosixFilePermission.class);
      int bit = OWNER_READ_BIT;
      for (PosixFilePermission candidate : PosixFilePermission.values()) {
        if ((permission.toShort() & bit) != 0) {
          granted.add(candidate);
        }
        bit >>= 1;
      }
      Files.setPosixFilePermissions(pathToFile(path).toPath(), granted);
    }

    @Override
    public FileStatus getFileStatus(Path path) throws IOException {
      PosixFileAttributes attributes;
      try {
        attributes = Files.readAttributes(pathToFile(path).toPath(), PosixFileAttributes.class);
      } catch (IOException e) {
        throw new FileNotFoundException(e.toString());
      }
      return new FileStatus(
          attributes.size(),
          attributes.isDirectory(),
          1,
          getDefaultBlockSize(path),
          attributes.lastModifiedTime().toMillis(),
          attributes.lastAccessTime().toMillis(),
          FsPermission.valueOf("-" + PosixFilePermissions.toString(attributes.permissions())),
          attributes.owner().getName(),
          attributes.group().getName(),
          makeQualified(new Path(pathToFile(path).getPath())));
    }

    @Override
    public FileStatus[] listStatus(Path path) throws IOException {
      FileStatus[] entries = super.listStatus(path);
      Arrays.sort(entries);
      return entries;
    }
  }
}
