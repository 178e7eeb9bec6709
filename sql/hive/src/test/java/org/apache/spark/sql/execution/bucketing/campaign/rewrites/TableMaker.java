package org.apache.spark.sql.execution.bucketing.campaign.rewrites;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.hadoop.hive.metastore.IMetaStoreClient;
import org.apache.hadoop.hive.metastore.api.Table;
import org.apache.hadoop.hive.ql.metadata.Hive;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.bucketing.campaign.Dice;
import org.apache.spark.sql.hive.HiveExternalCatalog;
import org.apache.spark.unsafe.hash.Murmur3_x86_32;
import org.apache.thrift.TException;

/** Writes the files of a random table, and enters it in the metastore. */
final class TableMaker {
  private final SparkSession spark;
  private final TableDesign table;
  private final Dice dice;
  private final int buckets;

  /** Whether the files lie in buckets. If not, the table gets its buckets after its files. */
  private final boolean inBuckets;

  private int nextId;

  TableMaker(SparkSession spark, TableDesign table, Dice dice) {
    this.spark = spark;
    this.table = table;
    this.dice = dice;
    buckets = dice.between(1, 2);
    inBuckets = table.samples().isEmpty() && !dice.oneIn(3);
  }

  /** Returns the statements that it ran. */
  List<String> make() throws IOException {
    List<String> partitions = new ArrayList<>();
    if (table.partitioned()) {
      for (String value : List.of("a", dice.pick("b", StoredTable.NULL_PARTITION))) {
        Path directory = table.root().resolve("p=" + value);
        fill(directory);
        String literal = value.equals(StoredTable.NULL_PARTITION) ? "NULL" : "'" + value + "'";
        partitions.add("PARTITION (p = %s) LOCATION '%s'".formatted(literal, directory));
      }
    } else {
      fill(table.root());
    }
    if (table.risk() == Risk.SHARED_LOCATION) {
      partitions.add(partitions.get(0).replace("'a'", "'latest'"));
    }
    String layout =
        " CLUSTERED BY (k)%s INTO %d BUCKETS".formatted(dice.pick("", " SORTED BY (k)"), buckets);
    List<String> statements = new ArrayList<>(List.of(create(inBuckets ? layout : "")));
    if (!partitions.isEmpty()) {
      statements.add("ALTER TABLE " + table.name() + " ADD " + String.join(" ", partitions));
    }
    if (!inBuckets) {
      statements.add("ALTER TABLE " + table.name() + layout);
    }
    statements.forEach(spark::sql);
    if (table.hive() && table.risk() != Risk.NOT_NULL && dice.oneIn(4)) {
      removeSparksProperties();
      statements.add("-- Spark's properties are removed, as if Hive had created the table");
    }
    return statements;
  }

  private String create(String layout) {
    String columns =
        table.columns().stream()
            .map(column -> column.name() + " " + column.declared())
            .collect(Collectors.joining(", "));
    String storage =
        table.format() == Format.TEXT
            ? "ROW FORMAT DELIMITED FIELDS TERMINATED BY ',' STORED AS TEXTFILE"
            : (table.hive() ? "STORED AS " : "USING ") + table.format();
    String partitioning = table.partitioned() ? " PARTITIONED BY (p STRING)" : "";
    return "CREATE TABLE %s (%s) %s%s%s LOCATION '%s'"
        .formatted(table.name(), columns, storage, partitioning, layout, table.root());
  }

  private void removeSparksProperties() {
    ((HiveExternalCatalog) spark.sharedState().externalCatalog().unwrapped())
        .client()
        .withHiveState(
            () -> {
              try {
                IMetaStoreClient client = Hive.get().getMSC();
                Table entry = client.getTable("default", table.name());
                entry.getParameters().keySet().removeIf(key -> key.startsWith("spark.sql."));
                client.alter_table("default", table.name(), entry);
                return null;
              } catch (HiveException | TException e) {
                throw new IllegalStateException(e);
              }
            });
    spark.sessionState().catalog().invalidateAllCachedTables();
  }

  private void fill(Path directory) throws IOException {
    Files.createDirectories(directory);
    if (table.samples().isPresent()) {
      table.samples().get().copyTo(directory);
      return;
    }
    for (int bucket = 0; bucket < buckets; bucket++) {
      for (int copy = dice.between(1, 2); copy > 0; copy--) {
        String name =
            table.hive()
                ? "%06d_0_copy_%d".formatted(bucket, copy)
                : "part-%05d-other_%05d.c000".formatted(copy, bucket);
        content(bucket).write(table.format(), directory.resolve(name), dice);
      }
    }
  }

  private FileContent content(int bucket) {
    List<Column> columns = storedColumns();
    List<Integer> keys =
        IntStream.range(0, 8).filter(key -> bucketOf(key) == bucket).boxed().toList();
    List<List<Object>> rows = new ArrayList<>();
    for (int key : Stream.generate(() -> dice.pick(keys)).limit(4).sorted().toList()) {
      List<Object> row = new ArrayList<>(List.of("" + nextId++, "" + key));
      for (Column column : columns.subList(2, columns.size())) {
        boolean required = column.declared().endsWith("NOT NULL");
        row.add(required ? column.values().apply(dice) : column.valueOrNull(dice));
      }
      rows.add(row);
    }
    return new FileContent(columns, rows, table.risk());
  }

  /** A file may lack the last column, have one more, or spell the names otherwise. */
  private List<Column> storedColumns() {
    List<Column> columns = new ArrayList<>(table.columns());
    String string = table.format() == Format.PARQUET ? "binary STRING" : "string";
    if (table.risk() == Risk.PARTITION_COLUMN_IN_FILE) {
      columns.add(ColumnTypes.column(table.format(), "p", "STRING", string, "a", "other"));
    } else if (table.risk() == Risk.UNDECLARED_FIELD
        && !columns.get(3).stored().contains("undeclared")) {
      columns.add(ColumnTypes.column(table.format(), "extra", "STRING", string, "more"));
    } else if (dice.oneIn(5)) {
      columns.remove(columns.size() - 1);
    }
    int spelling = dice.below(10);
    boolean byPosition = table.format() == Format.ORC && table.risk() == Risk.ORDINARY;
    for (int i = 0; i < columns.size(); i++) {
      String name = columns.get(i).name();
      String stored =
          switch (spelling) {
            case 0 -> i >= 3 || table.upperCaseKeys() ? name.toUpperCase(Locale.ROOT) : name;
            case 1, 2, 3 -> name.toLowerCase(Locale.ROOT);
            case 4 -> byPosition ? "_col" + i : name;
            default -> name;
          };
      columns.set(i, columns.get(i).named(stored));
    }
    return columns;
  }

  /** Hive's first hash of an int is the int itself. */
  private int bucketOf(int key) {
    return Math.floorMod(table.hive() ? key : Murmur3_x86_32.hashInt(key, 42), buckets);
  }
}
