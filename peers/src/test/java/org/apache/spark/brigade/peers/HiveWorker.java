package org.apache.spark.brigade.peers;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.metastore.api.FieldSchema;
import org.apache.hadoop.hive.ql.Driver;
import org.apache.hadoop.hive.ql.processors.CommandProcessorException;
import org.apache.hadoop.hive.ql.session.SessionState;
import org.apache.spark.brigade.engine.Result;
import org.apache.spark.brigade.engine.Worker;

/** Hive 4.1 in one process, on the metastore that its argument names. */
public final class HiveWorker implements Worker.Session {
  private static final Pattern SET = Pattern.compile("SET (\\S+)=(.*)");

  private final HiveConf conf = new HiveConf();

  private HiveWorker(String metastoreUri) throws IOException {
    Properties settings = new Properties();
    try (InputStream file = HiveWorker.class.getResourceAsStream("hive.properties")) {
      settings.load(file);
    }
    settings.stringPropertyNames().forEach(name -> conf.set(name, settings.getProperty(name)));
    conf.set("hive.metastore.uris", metastoreUri);
    conf.set("hive.jar.path", emptyJar().toString());
    SessionState.start(conf).setIsSilent(true);
  }

  public static void main(String[] arguments) throws Exception {
    Worker.serve(() -> new HiveWorker(arguments[0]));
  }

  /** Stands in for hive-exec, which each job would copy although it is on the class path. */
  private static Path emptyJar() throws IOException {
    Path jar = Path.of("job.jar").toAbsolutePath();
    new JarOutputStream(Files.newOutputStream(jar), new Manifest()).close();
    return jar;
  }

  @Override
  public Result run(String sql) throws CommandProcessorException, IOException {
    Matcher set = SET.matcher(sql);
    if (set.matches()) {
      conf.set(set.group(1), set.group(2));
      return new Result(List.of(), List.of(), "", Duration.ZERO, Map.of());
    }
    long start = System.nanoTime();
    try (Driver driver = new Driver(conf)) {
      driver.run(sql);
      List<List<String>> rows = fetch(driver);
      return new Result(
          columns(driver), rows, "", Duration.ofNanos(System.nanoTime() - start), Map.of());
    }
  }

  private static List<List<String>> fetch(Driver driver) throws IOException {
    List<List<String>> rows = new ArrayList<>();
    List<String> lines = new ArrayList<>();
    while (driver.getResults(lines)) {
      lines.forEach(line -> rows.add(List.of(line.split("\t", -1))));
      lines.clear();
    }
    return rows;
  }

  private static List<String> columns(Driver driver) {
    List<FieldSchema> fields = driver.getSchema().getFieldSchemas();
    return fields == null ? List.of() : fields.stream().map(FieldSchema::getName).toList();
  }
}
