CREATE TABLE customers STORED AS PARQUET AS SELECT id AS order_id, id % 3 AS region FROM range(0, 50, 1, 1);
SET step=unbucketed-side;
SELECT count(*), sum(id) FROM orders JOIN customers ON id = order_id;
SET step=unbucketed-side-plan;
EXPLAIN SELECT * FROM orders JOIN customers ON id = order_id;
SET step=broadcast;
SELECT /*+ BROADCAST(customers) */ count(*), sum(id) FROM orders JOIN customers ON id = order_id WHERE region = 1;
SET step=comet-end;
