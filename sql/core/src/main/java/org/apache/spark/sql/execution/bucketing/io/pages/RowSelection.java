package org.apache.spark.sql.execution.bucketing.io.pages;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Splitter;
import com.google.common.collect.Range;
import com.google.common.collect.RangeSet;
import com.google.common.collect.TreeRangeSet;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.sql.catalyst.bucketing.Interop;
import org.apache.spark.sql.catalyst.bucketing.KeyOrder;
import org.apache.spark.sql.execution.bucketing.spark.Plans;
import org.apache.spark.sql.execution.datasources.FileStatusWithMetadata;
import org.apache.spark.sql.execution.datasources.PartitionedFile;

/**
 * Some rows of a file, by their positions. It travels as text: to a task in the metadata of a file,
 * and from there to the reader in that file's own copy of the Hadoop configuration.
 *
 * @param spans ascending and apart. Each must begin at one of the file's {@link Pages}
 */
public record RowSelection(List<Span> spans) {
  private static final String KEY = "brigade.selected.rows";

  /** The rows from one position up to, but without, another. */
  public record Span(long from, long to) {
    public boolean isEmpty() {
      return from >= to;
    }

    Span within(Span other) {
      return new Span(Math.max(from, other.from), Math.min(to, other.to));
    }
  }

  /** Joins the spans that touch or overlap. */
  public static RowSelection of(Collection<Span> spans) {
    RangeSet<Long> rows = TreeRangeSet.create();
    spans.stream()
        .filter(span -> !span.isEmpty())
        .forEach(span -> rows.add(Range.closedOpen(span.from, span.to)));
    return new RowSelection(
        rows.asRanges().stream()
            .map(range -> new Span(range.lowerEndpoint(), range.upperEndpoint()))
            .toList());
  }

  /** Called by the file formats, with a configuration that serves only this file. */
  public static void passOn(PartitionedFile file, Configuration conf) {
    carriedBy(file).ifPresent(selection -> conf.set(KEY, selection.text()));
  }

  static Optional<RowSelection> in(Configuration conf) {
    return Optional.ofNullable(conf.get(KEY)).map(RowSelection::parse);
  }

  /** The file with no other rows than these, out of those that it had. */
  public PartitionedFile restrict(PartitionedFile file) {
    RowSelection both =
        carriedBy(file)
            .map(old -> of(spans.stream().flatMap(span -> old.within(span).stream()).toList()))
            .orElse(this);
    return Plans.withMetadata(file, KEY, both.text());
  }

  /** For any scan of the file. Readers that cannot select rows give all of them. */
  public FileStatusWithMetadata attachTo(FileStatusWithMetadata file) {
    return new FileStatusWithMetadata(
        file.fileStatus(), Interop.updated(file.metadata(), KEY, text()));
  }

  /** The selected rows among others. */
  List<Span> within(Span rows) {
    int first = KeyOrder.countLeading(spans.size(), i -> spans.get(i).to <= rows.from);
    return spans.stream()
        .skip(first)
        .takeWhile(span -> span.from < rows.to)
        .map(rows::within)
        .toList();
  }

  private static Optional<RowSelection> carriedBy(PartitionedFile file) {
    return Interop.optional(file.otherConstantMetadataColumnValues().get(KEY))
        .map(text -> parse((String) text));
  }

  private String text() {
    return spans.stream().map(span -> span.from + "-" + span.to).collect(joining(","));
  }

  private static RowSelection parse(String text) {
    return new RowSelection(
        Splitter.on(',')
            .omitEmptyStrings()
            .withKeyValueSeparator('-')
            .split(text)
            .entrySet()
            .stream()
            .map(ends -> new Span(Long.parseLong(ends.getKey()), Long.parseLong(ends.getValue())))
            .toList());
  }
}
