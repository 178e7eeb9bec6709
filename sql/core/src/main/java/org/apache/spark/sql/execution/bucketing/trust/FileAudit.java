package org.apache.spark.sql.execution.bucketing.trust;

import static java.util.Comparator.comparingInt;

import java.io.Closeable;
import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.apache.spark.brigade.BucketLayout;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.bucketing.Interop;
import org.apache.spark.sql.execution.PartitionedFileUtil;
import org.apache.spark.sql.execution.bucketing.catalog.LayoutColumns;
import org.apache.spark.sql.execution.bucketing.catalog.RowLayout;
import org.apache.spark.sql.execution.bucketing.trust.RowChecker.Finding;
import org.apache.spark.sql.execution.datasources.FileFormat;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.PartitionedFile;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import scala.Function1;

/** Reads the key and sort columns of files in one layout, on executors, and checks them. */
public record FileAudit(
    Function1<PartitionedFile, scala.collection.Iterator<InternalRow>> reader,
    RowLayout layout,
    int count)
    implements Serializable {

  /** A file, as sent to a task. */
  public record Subject(PartitionedFile file, int bucket) implements Serializable {
    public static Subject of(BucketFile file) {
      return new Subject(
          PartitionedFileUtil.getPartitionedFile(
              file.status(), file.path(), InternalRow.empty(), 0, file.length()),
          file.bucket());
    }
  }

  /** How many rows of a file were read, and the worst fault among them. */
  public record Report(String file, long rows, Finding finding) implements Serializable {}

  public static FileAudit of(HadoopFsRelation relation, StructType schema, BucketLayout layout) {
    List<String> names = new ArrayList<>(layout.keyNames());
    names.addAll(layout.sortNames());
    StructType data = relation.dataSchema();
    StructType read =
        new StructType(
            names.stream()
                .map(name -> LayoutColumns.field(data, name).orElseThrow())
                .distinct()
                .sorted(comparingInt(field -> data.fieldIndex(field.name())))
                .toArray(StructField[]::new));
    return new FileAudit(
        relation
            .fileFormat()
            .buildReaderWithPartitionValues(
                relation.sparkSession(),
                data,
                new StructType(),
                read,
                Interop.emptySeq(),
                Interop.updated(relation.options(), FileFormat.OPTION_RETURNING_BATCH(), "false"),
                relation
                    .sparkSession()
                    .sessionState()
                    .newHadoopConfWithOptions(relation.options())),
        RowLayout.of(layout, LayoutColumns.scheme(layout, schema), read),
        layout.count());
  }

  /** Checks up to so many rows from the start of a file. */
  public Report check(RowChecker checker, Subject subject, long mostRows) throws IOException {
    Function<InternalRow, Finding> check = checker.forFile(subject.bucket, count);
    Finding worst = Finding.FINE;
    long rows = 0;
    scala.collection.Iterator<InternalRow> input = reader.apply(subject.file);
    try {
      for (; rows < mostRows && input.hasNext(); rows++) {
        Finding finding = check.apply(input.next());
        if (finding.isFault() && worst != Finding.MISPLACED) {
          worst = finding;
        }
      }
    } finally {
      if (input instanceof Closeable open) {
        open.close();
      }
    }
    return new Report(subject.file.toPath().getName(), rows, worst);
  }
}
