package org.apache.spark.brigade.worker;

import java.io.Serializable;
import java.util.stream.Stream;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.StructType;

/** Generates the rows of one table. Spark sends it to each task. */
interface TableGenerator extends Serializable {
  StructType schema();

  /** Returns one of several disjoint parts of the table, which are numbered from 1. */
  Stream<Row> rows(int part, int parts);
}
