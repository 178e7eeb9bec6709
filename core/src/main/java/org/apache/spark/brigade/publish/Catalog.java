package org.apache.spark.brigade.publish;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.util.Collection;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.spark.brigade.BucketLayout;

/**
 * The metastore's record of one table, as publishing needs it. Each change may be repeated, and may
 * take effect in part and then throw. A missing label is an empty layout.
 */
public interface Catalog {
  /** Fetches the table and these of its partitions, and no others. */
  Entries read(Collection<Partition> partitions) throws IOException;

  /**
   * Puts a new table in the place of an old one, and leaves the files in the root alone.
   *
   * @param old the {@link Entries#table} to drop, which may be gone already
   * @param labels those of all the new table's directories
   * @return false if some third table has the name by now
   */
  boolean exchangeTable(String old, JsonNode definition, Collection<Optional<BucketLayout>> labels)
      throws IOException;

  /** What was fetched. It follows the changes that are made through it. */
  interface Entries {
    /** Tells the table from any other that has had its name or its root. Empty if there is none. */
    String table();

    /** Empty for a partition that the catalog lacks. A directory that needs no entry has one. */
    Optional<String> directory(Partition partition) throws IOException;

    Optional<BucketLayout> label(Partition partition);

    /** Whether the partition's reader understands the files that the table's writer writes. */
    boolean hasTableFormat(Partition partition);

    /** Removes each label that would be false if these partitions held files in these layouts. */
    void withdraw(Map<Partition, Optional<BucketLayout>> coming) throws IOException;

    /** Has other engines trust no label of the table. */
    void withdrawTable() throws IOException;

    /** Enters partitions in their default directories. */
    void add(Map<Partition, Optional<BucketLayout>> labels) throws IOException;

    /**
     * Records that partitions have new files: their labels, format and statistics.
     *
     * @param replaced those of them that have no older file
     */
    void update(Map<Partition, Optional<BucketLayout>> labels, Set<Partition> replaced)
        throws IOException;

    /** Gives partitions their labels back, and changes nothing else about them. */
    void restore(Map<Partition, Optional<BucketLayout>> labels) throws IOException;

    /** Gives the table as a whole the layout that it had when it was fetched. */
    void restoreTable() throws IOException;

    /** Drops partitions, and leaves their directories. */
    void drop(Set<Partition> partitions) throws IOException;
  }
}
