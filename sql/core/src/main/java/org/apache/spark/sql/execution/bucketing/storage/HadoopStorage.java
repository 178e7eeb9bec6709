package org.apache.spark.sql.execution.bucketing.storage;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.Lists;
import com.google.common.util.concurrent.Uninterruptibles;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.URI;
import java.nio.file.AccessDeniedException;
import java.time.Duration;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.ChecksumFileSystem;
import org.apache.hadoop.fs.CommonConfigurationKeysPublic;
import org.apache.hadoop.fs.CommonPathCapabilities;
import org.apache.hadoop.fs.EtagSource;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.FileUtil;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.Trash;
import org.apache.hadoop.security.AccessControlException;
import org.apache.spark.brigade.publish.Chores;
import org.apache.spark.brigade.publish.FileVersion;
import org.apache.spark.brigade.publish.Storage;
import org.apache.spark.brigade.publish.Workspace;
import org.apache.spark.brigade.publish.Write;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A table's files on any of Hadoop's file systems. */
public final class HadoopStorage implements Storage {
  private static final Logger LOG = LoggerFactory.getLogger(HadoopStorage.class);

  /** Holds the table's version where a directory has no time of its own. */
  private static final String VERSION = ".brigade_version";

  private static final Set<String> WITH_DIRECTORIES =
      Set.of("file", "hdfs", "viewfs", "webhdfs", "swebhdfs");

  private final Configuration conf;
  private final FileSystem fs;
  private final Path root;
  private final Permissions permissions;
  private final Map<Path, PendingUploads> uploads = new ConcurrentHashMap<>();
  private final Map<URI, Boolean> trashIsOn = new ConcurrentHashMap<>();

  public HadoopStorage(Path root, Configuration conf) throws IOException {
    this(root, conf, Optional::empty);
  }

  /** {@code inheritance} is how a write gets the permissions of parents, if it asks for those. */
  public HadoopStorage(Path root, Configuration conf, Supplier<Optional<Inheritance>> inheritance)
      throws IOException {
    this.conf = conf;
    this.fs = root.getFileSystem(conf);
    this.root = fs.makeQualified(root);
    this.permissions = new Permissions(fs, this.root, inheritance);
  }

  /** Whether directories are real, with times and permissions, and are renamed at once. */
  public static boolean hasDirectories(FileSystem fs) {
    return WITH_DIRECTORIES.contains(String.valueOf(fs.getUri().getScheme()));
  }

  public static void rename(FileSystem fs, Path from, Path to) throws IOException {
    if (!fs.rename(from, to)) {
      throw new IOException("Cannot rename " + from + " to " + to);
    }
  }

  /** Does nothing if there is no such path. */
  public static void deleteTree(FileSystem fs, Path path) throws IOException {
    delete(fs, path, true);
  }

  private static void delete(FileSystem fs, Path path, boolean recursive) throws IOException {
    // Hadoop cannot name the checksum of a file with a colon, which therefore has none.
    FileSystem own =
        fs instanceof ChecksumFileSystem checked && path.getName().contains(":")
            ? checked.getRawFileSystem()
            : fs;
    if (Links.isLink(path)) {
      Links.delete(path);
    } else if (!own.delete(path, recursive) && own.exists(path)) {
      throw new IOException("Cannot delete " + path);
    }
  }

  public String root() {
    return root.toString();
  }

  /** The uploads of the writer with this folder. They are read once, so only after its job. */
  public PendingUploads uploadsOf(Path folder) {
    return uploads.computeIfAbsent(folder, any -> new PendingUploads(fs, folder));
  }

  @Override
  public List<FileVersion> entries(String directory) throws IOException {
    Path path = new Path(directory);
    try {
      return Stream.of(fileSystem(path).listStatus(path))
          .map(
              entry ->
                  new FileVersion(
                      entry.getPath().getName(),
                      entry.isFile() ? entry.getLen() : -1,
                      entry.getModificationTime()))
          .toList();
    } catch (FileNotFoundException e) {
      return List.of();
    } catch (AccessControlException e) {
      throw denied(directory, e);
    }
  }

  @Override
  public Set<FileVersion> contents(String directory) throws IOException {
    Path path = new Path(directory);
    Set<FileVersion> contents = new HashSet<>();
    Listings.tree(fileSystem(path), path, entry -> !Listings.isHidden(entry))
        .forEach(
            (name, entry) ->
                contents.add(
                    entry.isDirectory() && Links.isLink(entry.getPath())
                        ? new FileVersion(name, 0, 0)
                        : Listings.version(entry).named(name)));
    Optional<PendingUploads> pending = uploadsAbove(path);
    if (pending.isPresent()) {
      contents.addAll(pending.get().stagedIn(path));
    }
    return contents;
  }

  @Override
  public boolean exists(String path) throws IOException {
    return fs.exists(new Path(path));
  }

  @Override
  public Optional<byte[]> read(String file) throws IOException {
    try (InputStream in = fs.open(new Path(file))) {
      return Optional.of(in.readAllBytes());
    } catch (FileNotFoundException e) {
      return Optional.empty();
    } catch (AccessControlException e) {
      throw denied(file, e);
    }
  }

  @Override
  public void write(String file, byte[] content) throws IOException {
    Path path = new Path(file);
    // An upload appears only once it is whole, and a rename would copy it.
    boolean uploaded = fs.hasPathCapability(path, CommonPathCapabilities.ABORTABLE_STREAM);
    Path draft = uploaded ? path : path.suffix(".draft");
    try (OutputStream out = fs.create(draft)) {
      out.write(content);
    }
    if (!uploaded) {
      permissions.shareFile(draft);
      rename(fs, draft, path);
    }
  }

  @Override
  public void touch(String file) throws IOException {
    fs.create(new Path(file), true).close();
  }

  @Override
  public void makeDirectory(String directory, Write.Permissions source) throws IOException {
    Path path = new Path(directory);
    permissions.makeDirectory(fileSystem(path), path, source);
  }

  @Override
  public Optional<String> whyReadOnly(String directory, Set<FileVersion> removed)
      throws IOException {
    Path path = new Path(directory);
    return Permissions.whyReadOnly(fileSystem(path), path, removed);
  }

  @Override
  public void prepare(String staged, List<String> names, String directory, Write.Permissions source)
      throws IOException {
    Path target = new Path(directory);
    permissions.shareDirectory(new Path(staged));
    if (source == Write.Permissions.PARENT && isOwnFileSystem(target)) {
      permissions.inherit(target, Lists.transform(names, name -> new Path(staged + "/" + name)));
    }
  }

  @Override
  public void move(String staged, String target) throws IOException {
    Path from = new Path(staged);
    Path to = new Path(target);
    Optional<PendingUploads> pending = uploadsAbove(from);
    if (pending.isPresent() && pending.get().holds(from)) {
      pending.get().complete(from, to);
    } else if (isOwnFileSystem(to)) {
      rename(fs, from, to);
    } else {
      FileSystem other = fileSystem(to);
      Path copy = new Path(to.getParent() + "/." + to.getName() + ".copy");
      FileUtil.copy(fs, from, other, copy, false, conf);
      rename(other, copy, to);
      fs.delete(from, false);
    }
  }

  @Override
  public void delete(String file) throws IOException {
    Path path = new Path(file);
    Optional<PendingUploads> pending = uploadsAbove(path);
    if (pending.isPresent() && path.depth() > root.depth() + 2 && pending.get().holds(path)) {
      pending.get().abort(path);
    } else {
      delete(fileSystem(path), path, false);
    }
  }

  /** As in Hive, a file that the trash does not take is deleted. */
  @Override
  public void trash(String file) throws IOException {
    if (!moveToTrash(new Path(file))) {
      delete(file);
    }
  }

  /** Returns false if the trash is off, or does not take the path. */
  public boolean moveToTrash(Path path) throws IOException {
    FileSystem own = fileSystem(path);
    if (!trashIsOn.containsKey(own.getUri())) {
      trashIsOn.put(
          own.getUri(),
          conf.getFloat(CommonConfigurationKeysPublic.FS_TRASH_INTERVAL_KEY, 0) > 0
              || own.getServerDefaults(path).getTrashInterval() > 0);
    }
    try {
      return trashIsOn.getOrDefault(own.getUri(), false)
          && !Links.isLink(path)
          && Trash.moveToAppropriateTrash(own, path, conf);
    } catch (IOException | IllegalArgumentException e) {
      LOG.warn("Cannot move {} to the trash", path, e);
      return false;
    }
  }

  @Override
  public void deleteIfEmpty(String directory) throws IOException {
    Path path = new Path(directory);
    List<FileVersion> entries = entries(directory);
    if (entries.stream().allMatch(e -> e.isFile() && Listings.isHidden(e.name()))) {
      for (FileVersion entry : entries) {
        delete(directory + "/" + entry.name());
      }
      // Another engine may just have added a file, or the parent may not be ours to change.
      Chores.attempt(() -> fileSystem(path).delete(path, false));
    }
  }

  @Override
  public void discard(String folder) throws IOException {
    Path path = new Path(folder);
    if (PendingUploads.mayExist(fs, root)) {
      uploadsOf(path).discard();
      uploads.remove(path);
    }
    deleteTree(fs, path);
  }

  @Override
  public String version(String directory) throws IOException {
    try {
      FileStatus status = fs.getFileStatus(hasDirectories(fs) ? root : new Path(root, VERSION));
      String etag = status instanceof EtagSource tagged ? tagged.getEtag() : "";
      return status.getModificationTime()
          + " "
          + (status.isFile() ? status.getLen() : 0)
          + " "
          + etag;
    } catch (FileNotFoundException | AccessControlException e) {
      return "";
    }
  }

  /** A real directory's time changes with its entries, but only as often as its clock ticks. */
  @Override
  public void advanceVersion(String directory) throws IOException {
    if (!hasDirectories(fs)) {
      try (OutputStream out = fs.create(new Path(root, VERSION), true)) {
        int length = ThreadLocalRandom.current().nextInt(1000);
        out.write((UUID.randomUUID() + " ".repeat(length)).getBytes(UTF_8));
      }
      return;
    }
    String before = version(directory);
    Path marker = new Path(root, Workspace.passingName());
    for (int tries = 0; tries < 200 && version(directory).equals(before); tries++) {
      Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(tries));
      fs.mkdirs(marker);
      fs.delete(marker, false);
    }
  }

  @Override
  public <T> void forEach(Collection<T> items, Action<T> action) throws IOException {
    Parallel.forEach(items, action);
  }

  /** The uploads of the writer in whose folder a path lies. */
  private Optional<PendingUploads> uploadsAbove(Path path) throws IOException {
    Path folder = path;
    while (folder.depth() > root.depth() + 1) {
      folder = folder.getParent();
    }
    return root.equals(folder.getParent())
            && Workspace.isMarker(folder.getName())
            && PendingUploads.mayExist(fs, root)
        ? Optional.of(uploadsOf(folder))
        : Optional.empty();
  }

  private FileSystem fileSystem(Path path) throws IOException {
    return Objects.equals(path.toUri().getScheme(), root.toUri().getScheme())
            && Objects.equals(path.toUri().getAuthority(), root.toUri().getAuthority())
        ? fs
        : path.getFileSystem(conf);
  }

  private boolean isOwnFileSystem(Path path) throws IOException {
    FileSystem other = fileSystem(path);
    return other.getUri().equals(fs.getUri())
        || (other.getUri().getScheme().equals(fs.getUri().getScheme())
            && other.getCanonicalServiceName() != null
            && other.getCanonicalServiceName().equals(fs.getCanonicalServiceName()));
  }

  private static IOException denied(String path, AccessControlException cause) {
    IOException denied = new AccessDeniedException(path, null, cause.getMessage());
    denied.initCause(cause);
    return denied;
  }
}
