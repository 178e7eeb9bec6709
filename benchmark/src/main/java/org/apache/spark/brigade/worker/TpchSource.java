package org.apache.spark.brigade.worker;

import io.trino.tpch.TpchTable;
import org.apache.spark.sql.SQLContext;
import org.apache.spark.sql.sources.BaseRelation;
import org.apache.spark.sql.sources.RelationProvider;
import scala.collection.immutable.Map;

/** A Spark data source that generates a TPC-H {@code table} at a {@code scale}. */
public final class TpchSource implements RelationProvider {
  @Override
  public BaseRelation createRelation(SQLContext context, Map<String, String> options) {
    return new TpchRelation(
        context,
        TpchTable.getTable(options.apply("table")),
        Double.parseDouble(options.apply("scale")));
  }
}
