package org.apache.spark.sql.execution.bucketing.listing;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.catalyst.bucketing.Interop;
import org.apache.spark.sql.classic.SparkSession;
import org.apache.spark.util.HadoopFSUtils;
import scala.collection.immutable.Seq;

/** Lists directories as they are now, past Spark's cache. */
public final class Listings {
  private Listings() {}

  /** Hive, Trino and Spark all skip these names; Spark alone reads {@code _x=1} as a partition. */
  public static boolean isHidden(Path path) {
    String name = path.getName();
    return name.startsWith(".") || (name.startsWith("_") && !name.contains("="));
  }

  /** A directory's visible entries; none if it does not exist. */
  public static List<FileStatus> visible(FileSystem fs, Path directory) throws IOException {
    try {
      return List.of(fs.listStatus(directory, path -> !isHidden(path)));
    } catch (FileNotFoundException e) {
      return List.of();
    }
  }

  /** The non-empty files in and below each directory, with the hosts that hold them. */
  public static List<List<FileStatus>> leafFiles(SparkSession session, List<Path> directories)
      throws IOException {
    Configuration conf = session.sessionState().newHadoopConf();
    boolean ignoreLocality = session.sessionState().conf().ignoreDataLocality();
    return Parallel.map(
        directories,
        directory -> {
          Seq<FileStatus> files =
              HadoopFSUtils.parallelListLeafFiles(
                      session.sparkContext(),
                      Interop.seq(List.of(directory)),
                      conf,
                      path -> !isHidden(path),
                      false,
                      ignoreLocality,
                      Integer.MAX_VALUE,
                      1)
                  .head()
                  ._2();
          return Interop.list(files).stream().filter(file -> file.getLen() > 0).toList();
        });
  }
}
