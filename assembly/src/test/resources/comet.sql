CREATE TABLE regions STORED AS PARQUET AS SELECT id AS order_id, id % 3 AS region FROM range(0, 50, 1, 1);
CREATE TABLE scans STORED AS PARQUET AS SELECT id AS order_id, unhex(concat(sha2(string(id), 512), sha2(string(-id), 512))) AS image FROM range(0, 280000, 1, 2);
SET step=unbucketed-side;
SELECT count(*), sum(id) FROM orders JOIN scans ON id = order_id;
SET step=unbucketed-side-plan;
EXPLAIN SELECT * FROM orders JOIN scans ON id = order_id;
SET step=broadcast;
SELECT /*+ BROADCAST(regions) */ count(*), sum(id) FROM orders JOIN regions ON id = order_id WHERE region = 1;
SET step=comet-end;
