package org.apache.spark.sql.execution.bucketing.table.commit;

import com.google.common.io.Resources;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.metastore.api.Partition;
import org.apache.hadoop.hive.metastore.api.Table;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.bucketing.testing.Metastore;
import org.apache.spark.sql.execution.bucketing.testing.Sessions;
import org.apache.spark.sql.execution.bucketing.testing.Warehouse;
import org.apache.thrift.TDeserializer;
import org.apache.thrift.TException;
import org.apache.thrift.protocol.TJSONProtocol;

/** Opens a copy of a warehouse that {@link OldWarehouseExport} has put among the test resources. */
final class OldWarehouse {
  private static final Pattern NOT_FOR_TWINS = Pattern.compile("(?m)^(ALTER|REBUCKET|DELETE)");

  private OldWarehouse() {}

  /** The twins get the statements that created and filled the tables, without buckets. */
  static void open(String resource, Warehouse db) throws IOException, TException {
    Path folder = FileUtils.toFile(Resources.getResource(resource)).toPath();
    Path tables = Sessions.scratch();
    FileUtils.copyDirectory(folder.resolve("tables").toFile(), tables.toFile());
    mount(resource, tables, db.spark);
    for (java.io.File entries : folder.resolve("metastore").toFile().listFiles()) {
      String text = Files.readString(entries.toPath()).replace("${tables}", "file:" + tables);
      enter(text.lines().toList(), tables, db);
    }
    if (Files.exists(folder.resolve("times.tsv"))) {
      restoreTimes(Files.readAllLines(folder.resolve("times.tsv")), tables);
    }
    for (String statement : statements(folder)) {
      if (!NOT_FOR_TWINS.matcher(statement).find()) {
        db.twin.sql(statement.replaceAll("CLUSTERED BY .*? BUCKETS|LOCATION '.*?'", ""));
      }
    }
  }

  static List<String> statements(Path folder) throws IOException {
    return List.of(Files.readString(folder.resolve("statements.sql")).split(";\n"));
  }

  /**
   * Gives the tables a path that is the same on every machine, such as {@code
   * viewfs://warehouse-0-2-0/tables}. Hadoop caches the file system, so all of the JVM sees it.
   */
  static void mount(String resource, Path tables, SparkSession spark) throws IOException {
    String authority = resource.replace('.', '-');
    Configuration conf = spark.sessionState().newHadoopConf();
    conf.set("fs.viewfs.mounttable." + authority + ".link./tables", "file:" + tables);
    org.apache.hadoop.fs.FileSystem.get(URI.create("viewfs://" + authority + "/"), conf);
  }

  static String selfJoin(String table) {
    return "SELECT a.v, b.v AS w FROM %s a JOIN %1$s b ON a.k = b.k".formatted(table);
  }

  private static void enter(List<String> lines, Path tables, Warehouse db)
      throws IOException, TException {
    TDeserializer thrift = new TDeserializer(new TJSONProtocol.Factory());
    Table table = new Table();
    thrift.fromString(table, lines.get(0));
    table.setDbName(db.database);
    List<Partition> partitions = new ArrayList<>();
    for (String line : lines.subList(1, lines.size())) {
      Partition partition = new Partition();
      thrift.fromString(partition, line);
      partition.setDbName(db.database);
      partitions.add(partition);
    }
    String name = table.getTableName();
    String created = Integer.toString(table.getCreateTime());
    Metastore metastore = new Metastore(db);
    metastore.add(table, partitions);

    // A journal names its table's database and time of creation, and the copy has new ones.
    try (Stream<Path> files = Files.walk(tables.resolve(name))) {
      for (Path journal : files.filter(file -> file.endsWith("journal")).toList()) {
        String text =
            Files.readString(journal)
                .replaceFirst("default", db.database)
                .replaceFirst(created, Integer.toString(metastore.table(name).getCreateTime()));
        Files.writeString(journal, text);
      }
    }
  }

  /** A killed writer's lock is an hour old by any clock, so that nobody waits for it to lapse. */
  private static void restoreTimes(List<String> lines, Path tables) throws IOException {
    for (String line : lines) {
      String[] cells = line.split("\t");
      Instant time =
          cells[0].matches(".*\\.(lock|alive)")
              ? Instant.now().minus(Duration.ofHours(1))
              : Instant.ofEpochMilli(Long.parseLong(cells[1]));
      Files.setLastModifiedTime(tables.resolve(cells[0]), FileTime.from(time));
    }
  }
}
