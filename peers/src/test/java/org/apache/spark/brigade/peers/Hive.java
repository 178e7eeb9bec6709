package org.apache.spark.brigade.peers;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.spark.brigade.engine.Engine;
import org.apache.spark.brigade.engine.Jvm;
import org.apache.spark.brigade.engine.Metastore;
import org.apache.spark.brigade.engine.PipedEngine;
import org.apache.spark.brigade.engine.Result;

/** Real Hive 4.1, whose jars are this module's class path. */
final class Hive implements Engine {
  static final String CLASS_PATH = System.getProperty("java.class.path");

  private static final List<String> OPENED_PACKAGES =
      List.of("java.lang", "java.net", "java.nio", "java.util", "java.util.concurrent.atomic");

  private final Engine worker;

  Hive(Path folder, Metastore metastore) throws IOException {
    List<String> arguments = new ArrayList<>();
    for (String name : OPENED_PACKAGES) {
      arguments.add("--add-opens=java.base/" + name + "=ALL-UNNAMED");
    }
    arguments.addAll(List.of("-cp", CLASS_PATH, HiveWorker.class.getName(), metastore.uri()));
    worker = new PipedEngine(new ProcessBuilder(Jvm.quickStart("2g").command(arguments)), folder);
  }

  /** Runs later statements on MapReduce, which finds a bucket by its file's position. */
  Hive onMapReduce() {
    run("SET hive.execution.engine=mr");
    return this;
  }

  /** Runs later statements on Tez, which finds a bucket by its file's name. */
  Hive onTez() {
    run("SET hive.execution.engine=tez");
    return this;
  }

  String explain(String query) {
    return rows("EXPLAIN EXTENDED " + query).stream()
        .map(line -> String.join("\t", line))
        .collect(Collectors.joining("\n"));
  }

  @Override
  public Result run(String sql) {
    return worker.run(sql);
  }

  @Override
  public void close() {
    worker.close();
  }
}
