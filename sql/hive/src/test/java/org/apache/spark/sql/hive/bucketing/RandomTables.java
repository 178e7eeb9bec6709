package org.apache.spark.sql.hive.bucketing;

import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import org.apache.spark.sql.execution.bucketing.catalog.TableLayouts;

/** Makes tables {@code (k, j, v, d)} of random layouts, contents and histories. */
final class RandomTables {
  private static final List<Integer> COUNTS = List.of(1, 2, 2, 3, 4, 4, 6, 8, 12);
  private static final Map<String, String> KEYS =
      new TreeMap<>(
          Map.of(
              "INT", "int(%s)",
              "BIGINT", "(%s) * 4294967311",
              "SMALLINT", "smallint(%s)",
              "STRING", "concat(repeat('é', pmod(%1$s, 7)), %1$s)",
              "VARCHAR(20)", "concat(repeat('é', pmod(%1$s, 7)), %1$s)",
              "DATE", "date_from_unix_date(int(%s))",
              "TIMESTAMP", "timestamp_millis((%s) * 1500)",
              "DECIMAL(20,2)", "(%s) / 4",
              "BINARY", "binary(string(%s))"));

  private final Warehouse db;
  private final Random random;
  private final String keyType;
  private final int usualHash;
  private int rows;

  RandomTables(Warehouse db, Random random) {
    this.db = db;
    this.random = random;
    this.keyType = pick(List.copyOf(KEYS.keySet()));
    this.usualHash = random.nextInt(3);
  }

  <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  String keyLiteral() {
    return "CAST(" + KEYS.get(keyType).formatted(random.nextInt(-3, 12)) + " AS " + keyType + ")";
  }

  /** Most tables share a hash, so that most joins could use their buckets. */
  void create(String name) {
    int hash = random.nextInt(8) == 0 ? random.nextInt(3) : usualHash;
    boolean partitioned = random.nextBoolean();
    String format =
        pick(
            hash == 0 || keyType.equals("BINARY")
                ? List.of("PARQUET", "ORC")
                : List.of("PARQUET", "ORC", "TEXTFILE"));
    String type = keyType.equals("STRING") && random.nextInt(4) == 0 ? "VARCHAR(20)" : keyType;
    db.both(
        "CREATE TABLE %s (k %s, j INT, v BIGINT, d INT) %s %s %s TBLPROPERTIES ('bucketing_version' = '%d')"
            .formatted(
                name,
                type,
                (hash == 0 ? "USING " : "STORED AS ") + format,
                partitioned ? "PARTITIONED BY (d)" : "",
                random.nextInt(7) == 0 ? "" : layout(),
                Math.max(hash, 1)));
    db.both("INSERT INTO " + name + select(true));
    for (int steps = random.nextInt(4); steps > 0; steps--) {
      change(name, partitioned);
    }
    db.assertLabelsTrue(name);
  }

  private void change(String name, boolean partitioned) {
    String partition =
        partitioned && random.nextBoolean() ? " PARTITION (d = " + random.nextInt(4) + ")" : "";
    switch (random.nextInt(6)) {
      case 0, 1 -> db.both("INSERT INTO " + name + partition + select(partition.isEmpty()));
      case 2 -> db.both("INSERT OVERWRITE " + name + partition + select(partition.isEmpty()));
      case 3, 4 -> {
        db.run("ALTER TABLE " + name + " " + (random.nextInt(6) == 0 ? "NOT CLUSTERED" : layout()));
        db.both(
            "INSERT "
                + pick(List.of("INTO ", "OVERWRITE "))
                + name
                + partition
                + select(partition.isEmpty()));
      }
      default -> {
        if (TableLayouts.isBucketed(db.table(name))) {
          db.run("REBUCKET TABLE " + name);
        }
      }
    }
  }

  private String layout() {
    return "CLUSTERED BY (%s) %s INTO %d BUCKETS"
        .formatted(
            pick(List.of("k", "k", "k", "k", "k", "k", "k, j", "j, k", "j")),
            pick(
                List.of(
                    "",
                    "SORTED BY (k)",
                    "SORTED BY (k)",
                    "SORTED BY (k)",
                    "SORTED BY (k, j)",
                    "SORTED BY (j, k)",
                    "SORTED BY (v)")),
            pick(COUNTS));
  }

  /** Few keys leave buckets empty; a hot key skews one. No two rows of any table share a v. */
  private String select(boolean withDay) {
    int first = rows;
    rows += pick(List.of(3, 20, 40, 60));
    String key =
        "if(id %% %d = 0, 5, pmod(hash(id), %d) - 3)"
            .formatted(pick(List.of(3, 1000)), pick(List.of(4, 15, 40)));
    return " SELECT if(hash(id, 1) %% 9 = 0, NULL, %s), nullif(pmod(hash(id, 2), 4), 3), id%s FROM range(%d, %d, 1, 2)"
        .formatted(
            KEYS.get(keyType).formatted(key), withDay ? ", pmod(hash(id, 3), 3)" : "", first, rows);
  }
}
