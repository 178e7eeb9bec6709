package org.apache.spark.sql.execution.bucketing.write;

import java.io.IOException;
import java.util.Optional;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.catalyst.TableIdentifier;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.catalog.SessionCatalog;
import org.apache.spark.sql.execution.bucketing.catalog.CatalogEntries;
import org.apache.spark.sql.execution.bucketing.listing.Parallel;

/**
 * The first step of a journal that exchanges a table's catalog entry along with its rows.
 *
 * @param keepsFiles whether the directories that get no rows pass to the new table
 */
record Replacement(TableDefinition definition, boolean keepsFiles) {
  /**
   * Leaves the new table in the catalog, without rows. The old one is emptied before it is dropped,
   * so that only between two calls to the catalog is there no table for a later write to finish.
   */
  void carryOut(Destination destination, Path folder) throws IOException {
    FileSystem fs = destination.fileSystem();
    Path done = new Path(folder, "replaced");
    if (!fs.exists(done)) {
      SessionCatalog catalog = destination.catalog();
      Optional<CatalogTable> old =
          destination
              .identifier()
              .filter(catalog::tableExists)
              .flatMap(name -> destination.table());
      if (old.isPresent() && destination.liesIn(old.get())) {
        // Dropping a managed table would delete the staged files too.
        catalog.alterTable(CatalogEntries.external(old.get()));
      }
      if (!keepsFiles) {
        Parallel.map(
            destination.list(destination.root()), entry -> FileMoves.delete(fs, entry.getPath()));
      }
      destination.identifier().ifPresent(name -> exchangeEntry(catalog, name, destination.root()));
      fs.create(done).close();
    }
  }

  private void exchangeEntry(SessionCatalog catalog, TableIdentifier name, Path root) {
    catalog.dropTable(name, true, false);
    CatalogEntries.create(catalog, definition.toTable(name, root));
  }
}
