package org.apache.spark.sql.execution.bucketing.table.commit;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.apache.hadoop.hive.metastore.IMetaStoreClient;
import org.apache.hadoop.hive.ql.metadata.Hive;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.bucketing.testing.Hooks;
import org.apache.spark.sql.execution.bucketing.testing.Sessions;
import org.apache.spark.sql.execution.bucketing.testing.Warehouse;
import org.apache.spark.sql.hive.HiveExternalCatalog;
import org.apache.thrift.TBase;
import org.apache.thrift.TException;
import org.apache.thrift.TSerializer;
import org.apache.thrift.protocol.TJSONProtocol;

/**
 * Runs {@code statements.sql} of the given folder, and leaves there the files, their times and the
 * metastore's entries. It is meant to run on the jars of a release.
 */
final class OldWarehouseExport {
  private static final Pattern KILL = Pattern.compile("-- killed at: (.*)");

  private OldWarehouseExport() {}

  public static void main(String[] args) throws IOException {
    Path folder = Path.of(args[0]).toAbsolutePath().normalize();
    Path scratch = Sessions.scratch();
    Path tables = Files.createDirectories(scratch.resolve("warehouse"));
    SparkSession spark = Sessions.start(scratch, "memory:old", "local[1]");
    OldWarehouse.mount(folder.getFileName().toString(), tables, spark);
    for (String statement : OldWarehouse.statements(folder)) {
      Matcher kill = KILL.matcher(statement);
      if (kill.find()) {
        Hooks.killAt(kill.group(1), () -> spark.sql(statement));
      } else {
        spark.sql(statement);
      }
    }
    exportFiles(tables, folder);
    ((HiveExternalCatalog) spark.sharedState().externalCatalog().unwrapped())
        .client()
        .withHiveState(() -> Warehouse.unchecked(() -> exportEntries(tables, folder)));
    spark.stop();
  }

  private static void exportFiles(Path tables, Path folder) throws IOException {
    List<String> times = new ArrayList<>();
    try (Stream<Path> files = Files.walk(tables)) {
      for (Path file : files.filter(Files::isRegularFile).sorted().toList()) {
        Path name = tables.relativize(file);
        FileUtils.copyFile(file.toFile(), folder.resolve("tables").resolve(name).toFile());
        times.add(name + "\t" + Files.getLastModifiedTime(file).toMillis());
      }
    }
    Files.write(folder.resolve("times.tsv"), times);
  }

  private static Path exportEntries(Path tables, Path folder)
      throws IOException, HiveException, TException {
    Path exported = Files.createDirectories(folder.resolve("metastore"));
    IMetaStoreClient client = Hive.get().getMSC();
    for (String table : client.getAllTables("default")) {
      List<TBase<?, ?>> entries = new ArrayList<>(List.of(client.getTable("default", table)));
      entries.addAll(client.listPartitions("default", table, (short) -1));
      List<String> lines = new ArrayList<>();
      for (TBase<?, ?> entry : entries) {
        String json = new TSerializer(new TJSONProtocol.Factory()).toString(entry);
        lines.add(json.replace("file:" + tables, "${tables}"));
      }
      Files.write(exported.resolve(table + ".jsonl"), lines);
    }
    return exported;
  }
}
