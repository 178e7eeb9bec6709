package org.apache.spark.sql.execution.bucketing.campaign.rewrites;

import com.google.common.collect.Maps;
import com.google.common.hash.HashCode;
import com.google.common.hash.Hashing;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.catalog.CatalogTablePartition;
import org.apache.spark.sql.execution.bucketing.testing.TestFileSystem;
import scala.Option;
import scala.jdk.javaapi.CollectionConverters;

/** What a table's files hold, read with the formats' own libraries and never through Spark. */
final class StoredTable {
  static final Configuration HADOOP = new Configuration(false);
  static final String NULL_PARTITION = "__HIVE_DEFAULT_PARTITION__";

  /** The name under which a row carries the value of its partition. */
  static final String PARTITION = "partition";

  private final SparkSession spark;
  private final TableDesign table;
  private final Map<HashCode, List<StoredRow>> rowsByContent = new HashMap<>();

  StoredTable(SparkSession spark, TableDesign table) {
    this.spark = spark;
    this.table = table;
  }

  static org.apache.hadoop.fs.FileSystem localFiles() throws IOException {
    TestFileSystem files = new TestFileSystem();
    files.initialize(URI.create("file:///"), HADOOP);
    return files;
  }

  /** Returns a digest of each file that a reader of the table's directories would see. */
  Map<Path, HashCode> files() throws IOException {
    return filesUnder(table.root());
  }

  /** Returns the rows of the partitions that the metastore has. */
  List<StoredRow> rows() throws IOException {
    if (!table.partitioned()) {
      return rowsIn(table.root());
    }
    List<StoredRow> rows = new ArrayList<>();
    for (CatalogTablePartition partition :
        CollectionConverters.asJava(
            spark
                .sharedState()
                .externalCatalog()
                .listPartitions("default", table.name(), Option.empty()))) {
      String name = partition.spec().apply("p");
      String value = name.equals(NULL_PARTITION) ? null : name;
      for (StoredRow row : rowsIn(Path.of(partition.location().getPath()))) {
        // A stored copy of the partition's value says nothing more, and may go.
        StoredRow own = name.equals(row.get("p")) ? row.with("p", null) : row;
        rows.add(own.with(PARTITION, value));
      }
    }
    return rows;
  }

  private List<StoredRow> rowsIn(Path directory) throws IOException {
    List<StoredRow> rows = new ArrayList<>();
    for (Map.Entry<Path, HashCode> file : filesUnder(directory).entrySet()) {
      if (!rowsByContent.containsKey(file.getValue())) {
        rowsByContent.put(
            file.getValue(), read(file.getKey()).stream().map(this::withoutPadding).toList());
      }
      rows.addAll(rowsByContent.get(file.getValue()));
    }
    return rows;
  }

  private List<StoredRow> read(Path file) throws IOException {
    if (Files.size(file) == 0) {
      return List.of();
    }
    return switch (table.format()) {
      case PARQUET -> ParquetValues.read(file);
      case ORC -> OrcValues.read(file, table.columns().stream().map(Column::name).toList());
      case TEXT -> TextValues.read(file, table.columns());
    };
  }

  /** Some writers pad a CHAR with spaces and others do not. It is the same value. */
  private StoredRow withoutPadding(StoredRow row) {
    StoredRow stripped = row;
    for (Column column : table.columns()) {
      if (column.declared().matches(".*\\bCHAR\\(.*")) {
        String name = column.name().toLowerCase(Locale.ROOT);
        stripped = stripped.with(name, stripped(row.get(name)));
      }
    }
    return stripped;
  }

  private static Object stripped(Object value) {
    if (value instanceof List<?> parts) {
      return parts.stream().map(StoredTable::stripped).toList();
    } else if (value instanceof Map<?, ?> fields) {
      return Map.copyOf(Maps.transformValues(fields, StoredTable::stripped));
    }
    return value instanceof String text ? text.stripTrailing() : value;
  }

  private static Map<Path, HashCode> filesUnder(Path directory) throws IOException {
    Map<Path, HashCode> files = new TreeMap<>();
    for (java.io.File entry : directory.toFile().listFiles()) {
      if (entry.getName().matches("[._].*")) {
        continue;
      }
      Path path = entry.toPath();
      if (entry.isDirectory()) {
        files.putAll(filesUnder(path));
      } else {
        files.put(path, Hashing.murmur3_128().hashBytes(Files.readAllBytes(path)));
      }
    }
    return files;
  }
}
