package org.apache.spark.sql.execution.bucketing.exec.scan;

import org.apache.spark.sql.catalyst.catalog.HiveTableRelation;
import org.apache.spark.sql.catalyst.expressions.Expression;
import scala.collection.immutable.Seq;

/** What planning needs of {@code HiveTableScanExec}, which this module cannot see. */
public interface SerDeScan {
  HiveTableRelation relation();

  Seq<Expression> partitionPruningPred();
}
