package org.apache.spark.brigade.benchmark;

import java.time.Duration;
import java.util.function.BiFunction;
import org.apache.spark.brigade.engine.Engine;
import org.apache.spark.brigade.engine.Metric;
import org.apache.spark.brigade.engine.Result;

/** Something to time, whose rows must be the same for every contestant. */
record Workload(String name, BiFunction<Contestant, Engine, Result> action) {
  static Workload query(String name, String sql) {
    return new Workload(name, (contestant, engine) -> engine.run(sql));
  }

  /** Times the writing of {@link Orders} rows to a bucketed table, then reads back their totals. */
  static Workload write(String name, String query, String format) {
    return write(Orders.table(name, query), format);
  }

  /** The workload is named after the table. Each contestant writes a table of its own. */
  static Workload write(TableSpec spec, String format) {
    return new Workload(
        spec.name(),
        (contestant, engine) -> {
          String table = spec.name() + "_by_" + contestant.id();
          engine.run("DROP TABLE IF EXISTS " + table);
          Result write = engine.run(contestant.storage().createTable(spec.named(table), format));
          Result totals = engine.run("SELECT count(*), max(k), sum(amount) FROM " + table);
          return new Result(
              totals.columns(), totals.rows(), write.plan(), write.elapsed(), write.metrics());
        });
  }

  /** The same work, whose time is taken to be one of its metrics. */
  Workload timedBy(Metric millis) {
    return new Workload(
        name,
        action.andThen(
            result ->
                new Result(
                    result.columns(),
                    result.rows(),
                    result.plan(),
                    Duration.ofMillis(result.metric(millis)),
                    result.metrics())));
  }
}
