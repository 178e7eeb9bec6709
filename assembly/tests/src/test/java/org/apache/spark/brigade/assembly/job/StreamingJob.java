package org.apache.spark.brigade.assembly.job;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.streaming.Trigger;

/**
 * Counts a stream's keys after joining them to a bucketed table. The join leaves the rows divided
 * by Hive's hash, while the state is divided by Spark's into as many partitions. Arguments: the
 * input folder, the checkpoint, and the file for the counts.
 */
public final class StreamingJob {
  private StreamingJob() {}

  public static void main(String[] arguments) throws Exception {
    try (SparkSession spark = SparkSession.builder().getOrCreate()) {
      spark.conf().set("spark.sql.autoBroadcastJoinThreshold", -1);
      spark.conf().set("spark.sql.shuffle.partitions", 4);
      spark.sql(
          "CREATE TABLE known (id INT) CLUSTERED BY (id) SORTED BY (id) INTO 4 BUCKETS STORED AS PARQUET");
      spark.sql("INSERT INTO known SELECT id FROM range(0, 20, 1, 1)");
      spark
          .readStream()
          .schema("id INT")
          .csv(arguments[0])
          .join(spark.table("known"), "id")
          .groupBy("id")
          .count()
          .writeStream()
          .format("memory")
          .queryName("counts")
          .outputMode("complete")
          .option("checkpointLocation", arguments[1])
          .trigger(Trigger.AvailableNow())
          .start()
          .awaitTermination();
      List<Row> counts = spark.table("counts").collectAsList();
      Files.write(Path.of(arguments[2]), counts.stream().map(row -> row.mkString("=")).toList());
    }
  }
}
