package org.apache.spark.sql.execution.bucketing.rewrite;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hive.ql.exec.vector.ColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.ListColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.MapColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.StructColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.TimestampColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.VectorizedRowBatch;
import org.apache.orc.OrcFile;
import org.apache.orc.TypeDescription;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.ColumnReadStore;
import org.apache.parquet.column.ColumnReader;
import org.apache.parquet.column.impl.ColumnReadStoreImpl;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.example.DummyRecordConverter;
import org.apache.parquet.example.data.simple.NanoTime;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.util.HadoopInputFile;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.apache.spark.sql.execution.datasources.PartitionedFile;
import org.apache.spark.util.SerializableConfiguration;

/** Finds the timestamps that Hive and Trino read to the nanosecond, and Spark only to the micro. */
record Nanoseconds(SerializableConfiguration conf, Search search) implements FileInspector {
  private static final int PER_MICRO = 1000;

  private interface Search extends Serializable {
    boolean findsAny(Path file, Configuration conf) throws IOException;
  }

  static FileInspector inParquet(SerializableConfiguration conf) {
    return new Nanoseconds(conf, Nanoseconds::searchParquet);
  }

  static FileInspector inOrc(SerializableConfiguration conf) {
    return new Nanoseconds(conf, Nanoseconds::searchOrc);
  }

  @Override
  public Optional<String> findLoss(PartitionedFile file) throws IOException {
    return search.findsAny(file.toPath(), conf.value())
        ? Optional.of("has a timestamp with nanoseconds, which Spark cuts to microseconds")
        : Optional.empty();
  }

  /** Spark refuses to read any other type that has nanoseconds as a timestamp. */
  private static boolean searchParquet(Path file, Configuration conf) throws IOException {
    try (ParquetFileReader reader = ParquetFileReader.open(HadoopInputFile.fromPath(file, conf))) {
      MessageType schema = reader.getFileMetaData().getSchema();
      List<ColumnDescriptor> columns =
          schema.getColumns().stream()
              .filter(c -> c.getPrimitiveType().getPrimitiveTypeName() == PrimitiveTypeName.INT96)
              .toList();
      if (columns.isEmpty()) {
        return false;
      }
      reader.setRequestedSchema(columns);
      for (PageReadStore pages; (pages = reader.readNextRowGroup()) != null; ) {
        ColumnReadStore store =
            new ColumnReadStoreImpl(
                pages,
                new DummyRecordConverter(schema).getRootConverter(),
                schema,
                reader.getFileMetaData().getCreatedBy());
        for (ColumnDescriptor column : columns) {
          ColumnReader values = store.getColumnReader(column);
          for (long left = pages.getPageReader(column).getTotalValueCount(); left > 0; left--) {
            if (values.getCurrentDefinitionLevel() == column.getMaxDefinitionLevel()
                && NanoTime.fromBinary(values.getBinary()).getTimeOfDayNanos() % PER_MICRO != 0) {
              return true;
            }
            values.consume();
          }
        }
      }
      return false;
    }
  }

  private static boolean searchOrc(Path file, Configuration conf) throws IOException {
    try (org.apache.orc.Reader reader = OrcFile.createReader(file, OrcFile.readerOptions(conf))) {
      TypeDescription schema = reader.getSchema();
      boolean[] read = new boolean[schema.getMaximumId() + 1];
      if (!markTimestamps(schema, read)) {
        return false;
      }
      VectorizedRowBatch batch = schema.createRowBatch();
      try (org.apache.orc.RecordReader rows = reader.rows(reader.options().include(read))) {
        while (rows.nextBatch(batch)) {
          if (Stream.of(batch.cols).anyMatch(Nanoseconds::hasNanoseconds)) {
            return true;
          }
        }
      }
      return false;
    }
  }

  /** Marks the timestamp columns and those above them. Returns whether there are any. */
  private static boolean markTimestamps(TypeDescription type, boolean[] read) {
    boolean any = type.getCategory().getName().startsWith("timestamp");
    for (TypeDescription child :
        requireNonNullElse(type.getChildren(), List.<TypeDescription>of())) {
      any |= markTimestamps(child, read);
    }
    if (any && type.getCategory() == TypeDescription.Category.MAP) {
      Arrays.fill(read, type.getId(), type.getMaximumId() + 1, true);
    }
    read[type.getId()] = any;
    return any;
  }

  /** A slot that is not in use holds zero, or a value of an earlier batch. */
  private static boolean hasNanoseconds(ColumnVector vector) {
    if (vector instanceof TimestampColumnVector times) {
      return IntStream.range(0, times.nanos.length)
          .anyMatch(i -> (times.noNulls || !times.isNull[i]) && times.nanos[i] % PER_MICRO != 0);
    } else if (vector instanceof StructColumnVector struct) {
      return Stream.of(struct.fields).anyMatch(Nanoseconds::hasNanoseconds);
    } else if (vector instanceof MapColumnVector map) {
      return hasNanoseconds(map.keys) || hasNanoseconds(map.values);
    }
    return vector instanceof ListColumnVector list && hasNanoseconds(list.child);
  }
}
