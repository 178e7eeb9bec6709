-- Keys that 0.1.0 stored as it had hashed them.
CREATE TABLE hive1 CLUSTERED BY (k) SORTED BY (k) INTO 4 BUCKETS STORED AS ORC
  AS SELECT id % 20 AS k, id AS v FROM range(60);
CREATE TABLE hive2 (k STRING, v BIGINT) PARTITIONED BY (d INT) CLUSTERED BY (k) SORTED BY (k) INTO 2 BUCKETS
  STORED AS PARQUET TBLPROPERTIES ('bucketing_version' = '2');
INSERT INTO hive2 SELECT concat('é', id % 15), id, id % 2 FROM range(60);
CREATE TABLE native USING parquet PARTITIONED BY (d) CLUSTERED BY (k) SORTED BY (k) INTO 2 BUCKETS
  AS SELECT int(id % 15) AS k, id AS v, id % 2 AS d FROM range(60);
CREATE TABLE json USING json CLUSTERED BY (k) SORTED BY (k) INTO 4 BUCKETS
  AS SELECT concat(string(unhex('FF')), id % 20) AS k, id AS v FROM range(60);
CREATE TABLE halfway (k BIGINT, v BIGINT) PARTITIONED BY (d INT) CLUSTERED BY (k) SORTED BY (k) INTO 2 BUCKETS STORED AS ORC;
INSERT INTO halfway SELECT id % 20, id, 1 FROM range(60);
ALTER TABLE halfway CLUSTERED BY (k) SORTED BY (k) INTO 4 BUCKETS;
INSERT INTO halfway SELECT id % 20, id, 2 FROM range(60);

-- Keys that it stored unaltered too, though nothing shows that.
CREATE TABLE text CLUSTERED BY (k) SORTED BY (k) INTO 4 BUCKETS STORED AS TEXTFILE
  AS SELECT id % 20 AS k, string(id) AS v FROM range(60);
CREATE TABLE rcfile CLUSTERED BY (k) SORTED BY (k) INTO 4 BUCKETS STORED AS RCFILE
  AS SELECT id % 20 AS k, string(id) AS v FROM range(60);
CREATE TABLE dates CLUSTERED BY (k) SORTED BY (k) INTO 4 BUCKETS STORED AS ORC
  AS SELECT date_add(DATE '2024-01-01', int(id % 20)) AS k, id AS v FROM range(60);

-- Keys that the format altered. They all lie in buckets 1 and 2, which no sample reads.
CREATE TABLE newline CLUSTERED BY (k) SORTED BY (k) INTO 4 BUCKETS STORED AS TEXTFILE
  AS SELECT id % 20 AS k, IF(id = 5, 'a\n8', string(id)) AS v FROM range(60);
CREATE TABLE days USING orc CLUSTERED BY (k) SORTED BY (k) INTO 4 BUCKETS
  AS SELECT * FROM (SELECT date_add(DATE '1582-10-01', int(id)) AS k, id AS v FROM range(40))
  WHERE v NOT BETWEEN 4 AND 13 OR pmod(hash(k), 4) IN (1, 2);
CREATE TABLE bytes PARTITIONED BY (d) CLUSTERED BY (k) SORTED BY (k) INTO 4 BUCKETS STORED AS PARQUET
  AS SELECT * FROM (SELECT concat(string(unhex(elt(int(id % 3) + 1, 'FF', 'FE', 'EFBFBD'))), id % 20) AS k, id AS v, 1 AS d FROM range(60))
  WHERE v % 3 = 2 OR hive_bucket(1, 4, k) IN (1, 2);
SET spark.sql.parquet.outputTimestampType = TIMESTAMP_MILLIS;
CREATE TABLE millis CLUSTERED BY (k) SORTED BY (k) INTO 4 BUCKETS STORED AS PARQUET TBLPROPERTIES ('bucketing_version' = '2')
  AS SELECT * FROM (SELECT timestamp_micros(id * 500) AS k, id AS v FROM range(60))
  WHERE v % 2 = 0 OR hive_bucket(2, 4, k) IN (1, 2);

-- A sort column that the format altered.
CREATE TABLE sorted CLUSTERED BY (k) SORTED BY (k, t, j) INTO 2 BUCKETS STORED AS PARQUET
  AS SELECT id % 3 AS k, timestamp_micros(id * 100) AS t, int(id % 2) AS j FROM range(60);
RESET spark.sql.parquet.outputTimestampType;
