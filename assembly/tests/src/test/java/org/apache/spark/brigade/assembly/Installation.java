package org.apache.spark.brigade.assembly;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;

/** A SPARK_HOME with settings, a warehouse and logs of its own, sized for short runs. */
final class Installation {
  static final String JVM_OPTIONS = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC";

  private final Path home;
  private final Path folder;

  Installation(Path home, String name) throws IOException {
    this.home = home;
    folder = Build.newFolder(name);
    Path conf = Files.createDirectory(folder.resolve("conf"));
    Files.copy(home.resolve("conf/log4j2.properties.template"), conf.resolve("log4j2.properties"));
    set("spark.master", "local[2]");
    set("spark.ui.enabled", false);
    set("spark.sql.shuffle.partitions", 4);
    set("spark.sql.catalogImplementation", "hive");
    set("spark.sql.warehouse.dir", folder.resolve("warehouse"));
    set("spark.hadoop.javax.jdo.option.ConnectionURL", "jdbc:derby:memory:metastore;create=true");
  }

  Path folder() {
    return folder;
  }

  /** Appends to spark-defaults.conf, where the last line for a key counts. */
  Installation set(String key, Object value) throws IOException {
    Files.writeString(
        folder.resolve("conf/spark-defaults.conf"),
        key + " " + value + "\n",
        StandardOpenOption.CREATE,
        StandardOpenOption.APPEND);
    return this;
  }

  Command command(String script, Object... arguments) {
    return new Command(folder, home.resolve(script), arguments)
        .environment("JAVA_TOOL_OPTIONS", JVM_OPTIONS)
        .environment("PYTHONDONTWRITEBYTECODE", 1)
        .environment("SPARK_CONF_DIR", folder.resolve("conf"))
        .environment("SPARK_LOG_DIR", folder.resolve("logs"))
        .environment("SPARK_PID_DIR", folder.resolve("pids"))
        .environment("SPARK_WORKER_DIR", folder.resolve("work"));
  }

  Command submit(Class<?> job, Object... arguments) {
    return command("bin/spark-submit", "--class", job.getName(), Build.JOBS).arguments(arguments);
  }
}
