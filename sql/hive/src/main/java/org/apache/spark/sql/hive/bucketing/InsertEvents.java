package org.apache.spark.sql.hive.bucketing;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.fs.FileChecksum;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hive.metastore.api.FireEventRequest;
import org.apache.hadoop.hive.metastore.api.FireEventRequestData;
import org.apache.hadoop.hive.metastore.api.InsertEventRequestData;
import org.apache.hadoop.hive.ql.metadata.Hive;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.spark.brigade.publish.Partition;
import org.apache.spark.sql.catalyst.bucketing.BucketError;
import org.apache.spark.sql.catalyst.bucketing.Interop;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.catalog.CatalogTablePartition;
import org.apache.spark.sql.execution.bucketing.table.commit.Destination;
import org.apache.spark.sql.hive.HiveExternalCatalog;
import org.apache.spark.sql.hive.HiveUtils;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.thrift.TException;

/**
 * Fires the metastore's INSERT events, which replication and Impala follow. Hive's own loading does
 * so under {@code hive.metastore.dml.events}.
 */
final class InsertEvents {
  private InsertEvents() {}

  /**
   * Does nothing with a metastore client other than the built-in one, whose classes this one cannot
   * use.
   */
  static void fire(Destination destination, Map<Partition, List<String>> added) {
    SQLConf conf = destination.session().sessionState().conf();
    if (!destination.hadoopConf().getBoolean("hive.metastore.dml.events", false)
        || !conf.getConf(HiveUtils.HIVE_METASTORE_JARS()).equals("builtin")) {
      return;
    }
    CatalogTable table = destination.table().orElseThrow();
    Map<Partition, CatalogTablePartition> entries =
        destination.partitions().fetch(table, added.keySet());
    HiveExternalCatalog catalog =
        (HiveExternalCatalog) destination.session().sharedState().externalCatalog().unwrapped();
    catalog
        .client()
        .withHiveState(
            () -> {
              try {
                for (Map.Entry<Partition, List<String>> files : added.entrySet()) {
                  Path directory = destination.directories().of(files.getKey(), entries);
                  FireEventRequest request = request(destination, directory, files.getValue());
                  request.setDbName(table.database());
                  request.setTableName(table.identifier().table());
                  Map<String, String> values = destination.valuesOf(files.getKey());
                  Interop.list(table.partitionColumnNames())
                      .forEach(column -> request.addToPartitionVals(values.get(column)));
                  Hive.get().getMSC().fireListenerEvent(request);
                }
                return true;
              } catch (IOException | HiveException | TException e) {
                throw BucketError.unchecked(e);
              }
            });
  }

  private static FireEventRequest request(
      Destination destination, Path directory, List<String> names) throws IOException {
    FileSystem fs = directory.getFileSystem(destination.hadoopConf());
    InsertEventRequestData files = new InsertEventRequestData(new ArrayList<>());
    for (String name : names) {
      Path file = new Path(directory + "/" + name);
      FileChecksum checksum = fs.getFileChecksum(file);
      files.addToFilesAdded(file.toString());
      files.addToFilesAddedChecksum(
          checksum == null
              ? ""
              : HexFormat.of().formatHex(checksum.getBytes(), 0, checksum.getLength()));
    }
    return new FireEventRequest(true, FireEventRequestData.insertData(files));
  }
}
