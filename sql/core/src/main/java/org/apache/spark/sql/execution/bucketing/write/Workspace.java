package org.apache.spark.sql.execution.bucketing.write;

import static java.util.Objects.requireNonNull;

import com.google.common.util.concurrent.Uninterruptibles;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.catalyst.bucketing.BucketError;
import org.apache.spark.util.ThreadUtils;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One writer's presence in a table's root, under names that every engine skips:
 *
 * <pre>
 * .brigade-ID/        its staged files and, once it has committed, its journal
 * .brigade-ID.alive   written again every few seconds
 * .brigade-ID.lock    there while it holds, or tries for, the table's lock
 * </pre>
 *
 * <p>A writer holds the lock if a listing, made after its own marker, shows no other. That needs no
 * atomic create or rename, which local disks and object stores lack under Hadoop. Ages are taken
 * from the file system's clock alone.
 */
public final class Workspace implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Workspace.class);
  private static final String PREFIX = ".brigade-";
  private static final String ALIVE = ".alive";
  private static final String LOCK = ".lock";
  private static final Duration HEARTBEAT = Duration.ofSeconds(5);
  private static final Duration LOCK_EXPIRY = Duration.ofSeconds(30);
  private static final Duration LEFTOVER_EXPIRY = Duration.ofDays(1);
  private static final Duration LONGEST_WAIT = Duration.ofMinutes(30);
  private static final int LONGEST_PAUSE_MILLIS = 1000;

  /** The writers of this process are known to be alive or not, without waiting. */
  private static final String THIS_PROCESS = PREFIX + UUID.randomUUID() + "-";

  private static final AtomicLong OPENED = new AtomicLong();
  private static final Set<String> OPEN = ConcurrentHashMap.newKeySet();

  private final FileSystem fs;
  private final Path root;
  private final String name = THIS_PROCESS + OPENED.incrementAndGet();
  private final ScheduledExecutorService heart =
      ThreadUtils.newDaemonSingleThreadScheduledExecutor("brigade-heartbeat");
  private Map<String, Long> seen = Map.of();

  private Workspace(Destination destination) throws IOException {
    this.fs = destination.fileSystem();
    this.root = fs.makeQualified(destination.root());
  }

  @SuppressWarnings("FutureReturnValueIgnored") // Closing ends the heartbeat, which never throws.
  public static Workspace open(Destination destination) throws IOException {
    Workspace workspace = new Workspace(destination);
    // Otherwise another thread could see the marker, and remove it as that of a closed workspace.
    OPEN.add(workspace.name);
    try {
      workspace.touch(ALIVE);
    } catch (IOException | RuntimeException e) {
      OPEN.remove(workspace.name);
      throw e;
    }
    long period = HEARTBEAT.toMillis();
    workspace.heart.scheduleWithFixedDelay(workspace::beat, period, period, TimeUnit.MILLISECONDS);
    return workspace;
  }

  Path folder() {
    return new Path(root, name);
  }

  /** Waits until this writer alone may change the table's files and labels. */
  void lock() throws IOException {
    long deadline = System.nanoTime() + LONGEST_WAIT.toNanos();
    for (int pause = 20; !tryLock(); pause = Math.min(2 * pause, LONGEST_PAUSE_MILLIS)) {
      if (System.nanoTime() - deadline > 0) {
        throw BucketError.BUCKET_TABLE_LOCKED.failure(
            Map.of("path", root.toString(), "minutes", String.valueOf(LONGEST_WAIT.toMinutes())));
      }
      try {
        Thread.sleep(ThreadLocalRandom.current().nextInt(pause));
      } catch (InterruptedException e) {
        throw BucketError.unchecked(e);
      }
    }
  }

  /** Fails if another writer has taken this one for dead, as after a very long pause. */
  void requireLock() throws IOException {
    if (!fs.exists(marker(name, LOCK))) {
      throw BucketError.BUCKET_WRITE_CONFLICT.failure(
          Map.of("path", root.toString(), "reason", "it took over the table's lock"));
    }
  }

  /** The folders of all writers, as of the moment when the lock was taken. */
  List<Path> folders() {
    return seen.keySet().stream()
        .filter(Workspace::isFolder)
        .map(entry -> new Path(root, entry))
        .toList();
  }

  /** The folders of all writers, for a look without the lock. */
  static List<Path> folders(Destination destination) throws IOException {
    FileSystem fs = destination.fileSystem();
    return fs.exists(destination.root())
        ? Stream.of(fs.listStatus(destination.root(), path -> isFolder(path.getName())))
            .map(FileStatus::getPath)
            .toList()
        : List.of();
  }

  /** Removes what dead writers left. Call it under the lock, after finishing their journals. */
  void removeLeftovers() {
    for (String entry : seen.keySet()) {
      if (isSilent(owner(entry), LEFTOVER_EXPIRY)) {
        delete(new Path(root, entry));
      }
    }
  }

  /** A folder with a journal stays, for the next writer to finish. */
  @Override
  public void close() {
    heart.shutdown();
    Uninterruptibles.awaitTerminationUninterruptibly(heart);
    try {
      fs.delete(marker(name, LOCK), false);
      if (!fs.exists(Journal.path(folder()))) {
        fs.delete(folder(), true);
      }
      fs.delete(marker(name, ALIVE), false);
    } catch (IOException e) {
      LOG.warn("Cannot clear {}; a later write will", folder(), e);
    } finally {
      OPEN.remove(name);
    }
  }

  private boolean tryLock() throws IOException {
    touch(LOCK);
    seen = new TreeMap<>();
    for (FileStatus entry : fs.listStatus(root, path -> path.getName().startsWith(PREFIX))) {
      seen.put(entry.getPath().getName(), entry.getModificationTime());
    }
    if (!seen.containsKey(name + LOCK)) {
      return false;
    }
    for (String entry : seen.keySet()) {
      if (entry.endsWith(LOCK) && !entry.equals(name + LOCK)) {
        if (!isSilent(owner(entry), LOCK_EXPIRY)) {
          fs.delete(marker(name, LOCK), false);
          return false;
        }
        fs.delete(new Path(root, entry), false);
      }
    }
    return true;
  }

  private boolean isSilent(String writer, Duration limit) {
    if (writer.startsWith(THIS_PROCESS)) {
      return !OPEN.contains(writer);
    }
    // A folder's time counts only when there is no marker: object stores make one up.
    long last =
        Stream.of(ALIVE, LOCK)
            .map(suffix -> seen.get(writer + suffix))
            .filter(Objects::nonNull)
            .max(Long::compare)
            .orElseGet(() -> requireNonNull(seen.get(writer)));
    return requireNonNull(seen.get(name + LOCK)) - last > limit.toMillis();
  }

  private void beat() {
    try {
      touch(ALIVE);
    } catch (IOException | RuntimeException e) {
      LOG.warn("Cannot renew {}", marker(name, ALIVE), e);
    }
  }

  /** Another user's leftovers may not be ours to delete, which is no reason to fail a write. */
  private void delete(Path leftover) {
    try {
      fs.delete(leftover, true);
    } catch (IOException e) {
      LOG.warn("Cannot clear {}", leftover, e);
    }
  }

  private void touch(String suffix) throws IOException {
    fs.create(marker(name, suffix), true).close();
  }

  private Path marker(String writer, String suffix) {
    return new Path(root, writer + suffix);
  }

  private static boolean isFolder(String entry) {
    return entry.startsWith(PREFIX) && entry.equals(owner(entry));
  }

  private static String owner(String entry) {
    return entry.endsWith(ALIVE) || entry.endsWith(LOCK)
        ? entry.substring(0, entry.lastIndexOf('.'))
        : entry;
  }
}
