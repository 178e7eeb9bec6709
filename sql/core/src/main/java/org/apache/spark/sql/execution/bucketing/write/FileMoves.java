package org.apache.spark.sql.execution.bucketing.write;

import com.google.common.collect.Lists;
import com.google.common.collect.Sets;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.FileUtil;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.catalyst.catalog.CatalogTablePartition;
import org.apache.spark.sql.execution.bucketing.listing.FileVersion;
import org.apache.spark.sql.execution.bucketing.listing.Parallel;
import org.apache.spark.sql.execution.bucketing.write.Journal.Kind;
import org.apache.spark.sql.execution.bucketing.write.Journal.Step;

/** Carries out a journal's steps on the file system, from wherever an earlier try stopped. */
record FileMoves(
    Destination destination, Path folder, Map<String, CatalogTablePartition> partitions) {

  /** Many directories are changed side by side; a single one has its files changed side by side. */
  void apply(List<Step> steps) throws IOException {
    Parallel.map(steps, step -> apply(step, steps.size() == 1));
  }

  static void rename(FileSystem fs, Path from, Path to) throws IOException {
    if (!fs.rename(from, to)) {
      throw new IOException("Cannot rename " + from + " to " + to);
    }
  }

  private Step apply(Step step, boolean alone) throws IOException {
    Path directory = destination.directory(step.partition(), partitions);
    Path staged = new Path(folder, step.staged());
    FileSystem fs = directory.getFileSystem(destination.hadoopConf());
    List<FileStatus> present = destination.list(directory);
    Set<String> waiting = names(destination.list(staged));
    waiting.retainAll(new HashSet<>(step.added()));
    if (!Sets.union(waiting, names(present)).containsAll(step.added())) {
      throw new FileNotFoundException("Files are missing from " + staged);
    }
    // The table's root holds the staged files, and a location of the user's choice may hold
    // anything.
    boolean ownDirectory =
        destination.isPartitioned()
            && directory.equals(destination.defaultDirectory(step.partition()));
    if (ownDirectory
        && step.kind() != Kind.EDIT
        && step.retired().containsAll(FileVersion.allOf(present))) {
      delete(fs, directory);
      present = List.of();
    }
    if (ownDirectory && !waiting.isEmpty() && !fs.exists(directory)) {
      fs.mkdirs(directory.getParent());
      rename(fs, staged, directory);
      return step;
    }
    List<FileStatus> retired =
        present.stream().filter(file -> step.retired().contains(FileVersion.of(file))).toList();
    each(retired, alone, file -> delete(fs, file.getPath()));
    if (step.kind() != Kind.DROP) {
      fs.mkdirs(directory);
    }
    each(
        List.copyOf(waiting),
        alone,
        name -> move(new Path(staged, name), fs, new Path(directory, name)));
    return step;
  }

  private Path move(Path from, FileSystem target, Path to) throws IOException {
    FileSystem source = destination.fileSystem();
    if (source.getUri().equals(target.getUri())) {
      rename(target, from, to);
    } else {
      Path copy = new Path(to.getParent(), "." + to.getName() + ".copy");
      if (!target.exists(to)) {
        FileUtil.copy(source, from, target, copy, false, destination.hadoopConf());
        rename(target, copy, to);
      }
    }
    return to;
  }

  static Path delete(FileSystem fs, Path path) throws IOException {
    if (!fs.delete(path, true) && fs.exists(path)) {
      throw new IOException("Cannot delete " + path);
    }
    return path;
  }

  private static <T> void each(List<T> items, boolean sideBySide, Parallel.Call<T, Path> call)
      throws IOException {
    for (List<T> group : sideBySide ? List.of(items) : Lists.partition(items, 1)) {
      Parallel.map(group, call);
    }
  }

  private static Set<String> names(List<FileStatus> files) {
    return new HashSet<>(Lists.transform(files, file -> file.getPath().getName()));
  }
}
