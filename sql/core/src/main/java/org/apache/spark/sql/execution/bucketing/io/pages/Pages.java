package org.apache.spark.sql.execution.bucketing.io.pages;

import java.util.List;

/**
 * The positions at which a reader can begin without decoding the rows before: Parquet's pages, and
 * ORC's index entries. A file without an index has only its row groups or stripes.
 *
 * @param starts ascending, and empty if there are no rows
 */
public record Pages(List<Long> starts, long rows) {}
