package org.apache.spark.sql.execution.bucketing.listing;

import static java.util.stream.Collectors.toSet;

import java.util.List;
import java.util.Set;
import org.apache.hadoop.fs.FileStatus;

/** A file's name, length and time, which differ once another file has replaced it. */
public record FileVersion(String name, long length, long modified) {
  public static FileVersion of(FileStatus file) {
    return file.isDirectory()
        ? new FileVersion(file.getPath().getName(), -1, 0)
        : new FileVersion(file.getPath().getName(), file.getLen(), file.getModificationTime());
  }

  public static Set<FileVersion> allOf(List<FileStatus> files) {
    return files.stream().map(FileVersion::of).collect(toSet());
  }
}
