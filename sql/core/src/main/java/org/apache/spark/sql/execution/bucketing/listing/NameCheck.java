package org.apache.spark.sql.execution.bucketing.listing;

import com.google.common.hash.Hashing;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.spark.brigade.BucketFileName;
import org.apache.spark.brigade.BucketLayout;
import org.apache.spark.brigade.BucketLayout.Column;
import org.apache.spark.brigade.BucketLayout.SortColumn;
import org.apache.spark.brigade.WriteId;
import org.apache.spark.sql.catalyst.bucketing.Interop;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.catalog.CatalogTablePartition;
import org.apache.spark.sql.catalyst.util.CaseInsensitiveMap;
import org.apache.spark.sql.catalyst.util.CaseInsensitiveMap$;
import org.apache.spark.sql.execution.bucketing.catalog.LayoutColumns;
import org.apache.spark.sql.execution.bucketing.catalog.TableLayouts;
import org.apache.spark.sql.execution.bucketing.trust.Trust;
import org.apache.spark.sql.execution.datasources.FileFormat;
import org.apache.spark.sql.execution.datasources.FileStatusWithMetadata;
import org.apache.spark.sql.execution.datasources.PartitionDirectory;
import org.apache.spark.sql.execution.datasources.PartitioningUtils;
import org.apache.spark.sql.execution.datasources.json.JsonFileFormat;
import org.apache.spark.sql.execution.datasources.orc.OrcFileFormat;
import org.apache.spark.sql.execution.datasources.parquet.ParquetFileFormat;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.IntegralType;
import org.apache.spark.sql.types.StructType;

/**
 * Judges directories' labels by a table's columns and by their files' names. Thousands of
 * partitions share a few labels, so each label is worked out once.
 */
final class NameCheck {
  private final FileFormat format;
  private final CaseInsensitiveMap<String> options;
  private final StructType schema;
  private final Map<Object, Judge> claims = new HashMap<>();

  /** What a label says, before any file is looked at. */
  private sealed interface Judge {
    Directory judge(String name, PartitionDirectory listed);
  }

  private record Unusable(Optional<BucketLayout> label, String reason) implements Judge {
    @Override
    public Directory judge(String name, PartitionDirectory listed) {
      return Directory.unbucketed(name, listed, label, reason);
    }
  }

  /** {@code proof} begins the write id of files that need no check, if the format can have any. */
  private record Usable(
      BucketLayout label, BucketLayout layout, Optional<String> proof, String reading)
      implements Judge {
    @Override
    public Directory judge(String name, PartitionDirectory listed) {
      List<DataFile> files = new ArrayList<>();
      for (FileStatusWithMetadata file : Interop.list(listed.files())) {
        String fileName = file.getPath().getName();
        Optional<BucketFileName> parsed = BucketFileName.parse(fileName, label);
        if (parsed.isEmpty()) {
          String reason = "the name " + fileName + " does not fit " + label;
          return Directory.unbucketed(name, listed, Optional.of(label), reason);
        }
        if (!BucketFileName.isPlaceholder(fileName)) {
          files.add(
              new DataFile(
                  file,
                  parsed.get(),
                  proof.filter(parsed.get().write()::startsWith).isPresent()
                      ? Trust.WRITTEN
                      : Trust.BELIEVED));
        }
      }
      return Directory.bucketed(name, listed, label, layout, reading, files);
    }
  }

  NameCheck(
      FileFormat format,
      scala.collection.immutable.Map<String, String> options,
      StructType schema) {
    this.format = format;
    this.options = CaseInsensitiveMap$.MODULE$.apply(options);
    this.schema = schema;
  }

  /** A directory for which its table, or its relation, speaks. */
  Directory ofTable(PartitionDirectory listed, Supplier<Optional<BucketLayout>> label) {
    return claims.computeIfAbsent(this, any -> claim(label)).judge("", listed);
  }

  Directory ofPartition(
      PartitionDirectory listed, CatalogTable table, CatalogTablePartition partition) {
    return claims
        .computeIfAbsent(
            partition.parameters().get(TableLayouts.LABEL),
            text -> claim(() -> TableLayouts.label(table, partition)))
        .judge(
            PartitioningUtils.getPathFragment(partition.spec(), table.partitionSchema()), listed);
  }

  private Judge claim(Supplier<Optional<BucketLayout>> stored) {
    Optional<BucketLayout> understood;
    try {
      understood = stored.get();
    } catch (Exception e) {
      return new Unusable(Optional.empty(), String.valueOf(e.getMessage()));
    }
    if (understood.isEmpty()) {
      return new Unusable(understood, "it is not bucketed");
    }
    BucketLayout label = understood.get();
    for (Column key : label.keys()) {
      if (!LayoutColumns.has(schema, key)) {
        return new Unusable(
            understood, "its key " + key.name() + " " + key.type() + " is no longer in the table");
      }
    }
    List<SortColumn> order =
        label.order().stream().takeWhile(sort -> LayoutColumns.has(schema, sort.column())).toList();
    BucketLayout layout = new BucketLayout(label.hash(), label.keys(), label.count(), order);
    String proof = WriteId.proof(label, ZoneId.systemDefault());
    return new Usable(
        label,
        layout,
        keepsValues(layout) ? Optional.of(proof) : Optional.empty(),
        Hashing.sha256().hashUnencodedChars(schema.json() + format + options).toString());
  }

  /** Whether the layout's columns are read back as they were written. */
  private boolean keepsValues(BucketLayout layout) {
    if (format instanceof JsonFileFormat) {
      boolean inUtf8 = !options.contains("encoding") && !options.contains("charset");
      return Stream.concat(layout.keyNames().stream(), layout.sortNames().stream())
          .map(name -> LayoutColumns.field(schema, name).orElseThrow().dataType())
          .allMatch(
              type ->
                  type instanceof IntegralType || (inUtf8 && type.equals(DataTypes.StringType)));
    }
    return format instanceof ParquetFileFormat || format instanceof OrcFileFormat;
  }
}
