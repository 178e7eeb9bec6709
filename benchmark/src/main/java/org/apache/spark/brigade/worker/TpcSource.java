package org.apache.spark.brigade.worker;

import org.apache.spark.sql.SQLContext;
import org.apache.spark.sql.sources.BaseRelation;
import org.apache.spark.sql.sources.RelationProvider;
import scala.collection.immutable.Map;

/** A Spark data source that generates a {@code table} of a TPC {@code suite} at a {@code scale}. */
public final class TpcSource implements RelationProvider {
  @Override
  public BaseRelation createRelation(SQLContext context, Map<String, String> options) {
    String suite = options.apply("suite");
    String table = options.apply("table");
    double scale = Double.parseDouble(options.apply("scale"));
    TableGenerator generator =
        switch (suite) {
          case "tpch" -> new TpchGenerator(table, scale);
          case "tpcds" -> new TpcdsGenerator(table, scale);
          default -> throw new IllegalArgumentException("Unknown suite: " + suite);
        };
    return new GeneratedRelation(context, generator);
  }
}
