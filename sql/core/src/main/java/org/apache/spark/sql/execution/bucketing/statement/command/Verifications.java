package org.apache.spark.sql.execution.bucketing.statement.command;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.catalyst.catalog.CatalogTablePartition;
import org.apache.spark.sql.execution.bucketing.spark.CatalogShim;
import org.apache.spark.sql.execution.bucketing.table.catalog.PartitionNames;
import org.apache.spark.sql.execution.bucketing.table.catalog.TableLayouts;
import org.apache.spark.sql.execution.bucketing.table.commit.Destination;
import org.apache.spark.sql.execution.bucketing.table.commit.PartitionEntries;
import org.apache.spark.sql.execution.bucketing.table.commit.TableWriter;
import org.apache.spark.sql.execution.bucketing.table.listing.Directory;
import org.apache.spark.sql.execution.bucketing.table.trust.Claim;
import org.apache.spark.sql.execution.bucketing.table.trust.FullCheck;
import org.apache.spark.sql.execution.bucketing.table.trust.VerifiedFiles;
import org.apache.spark.sql.types.StructType;

/**
 * Stores in the catalog which files REBUCKET has verified, so that later queries can rely on it.
 */
final class Verifications {
  private Verifications() {}

  /**
   * Records the check on the directories that keep their files, and removes the records of the
   * other partitions that the statement selects. If a directory has changed since it was listed,
   * its record only lapses.
   */
  static void store(
      SubjectTable subject, Partitions selection, List<Directory> kept, FullCheck check)
      throws IOException {
    Map<String, String> records = new HashMap<>();
    for (Directory directory : kept) {
      recordOf(directory, check).ifPresent(found -> records.put(directory.name(), found.format()));
    }
    Destination destination = subject.destination();
    TableWriter.exclusively(
        destination,
        (table, writer) -> {
          if (table.partitionColumnNames().isEmpty()) {
            Optional<String> text = Optional.ofNullable(records.get(""));
            if (!text.equals(CatalogShim.property(table, TableLayouts.VERIFIED))) {
              writer.requireLock();
              destination
                  .catalog()
                  .alterTable(CatalogShim.withProperty(table, TableLayouts.VERIFIED, text));
            }
          } else {
            PartitionEntries.alter(
                destination,
                changed(selection.in(subject), table.partitionSchema(), records),
                writer::requireLock);
          }
          destination.catalog().refreshTable(table.identifier());
          return table;
        });
  }

  private static List<CatalogTablePartition> changed(
      List<CatalogTablePartition> partitions, StructType columns, Map<String, String> records) {
    List<CatalogTablePartition> changed = new ArrayList<>();
    for (CatalogTablePartition partition : partitions) {
      Optional<String> text =
          Optional.ofNullable(records.get(PartitionNames.of(partition, columns).name()));
      if (!text.equals(CatalogShim.parameter(partition, TableLayouts.VERIFIED))) {
        changed.add(CatalogShim.withParameter(partition, TableLayouts.VERIFIED, text));
      }
    }
    return changed;
  }

  /** The new record covers both what the old one proved and what has been checked now. */
  private static Optional<VerifiedFiles> recordOf(Directory directory, FullCheck check) {
    Optional<Claim> checked = directory.claim(file -> !file.proven());
    if (!checked.map(check::confirms).orElse(true)) {
      return Optional.empty();
    }
    boolean nullsInPlace = checked.map(check::hasNullsInPlace).orElse(true);
    return directory
        .claim(file -> !file.isProvenByName())
        .map(claim -> VerifiedFiles.of(claim, nullsInPlace));
  }
}
