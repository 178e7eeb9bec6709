#!/usr/bin/env bash
# Starts the Thrift JDBC server on this machine.
# usage: start-thriftserver.sh [spark-submit options] [--hiveconf KEY=VALUE]
export SPARK_HOME=${SPARK_HOME:-$(cd "$(dirname "$0")/.." && pwd)}
exec "$SPARK_HOME/sbin/spark-daemon.sh" submit org.apache.spark.sql.hive.thriftserver.HiveThriftServer2 1 \
  --name "Thrift JDBC/ODBC Server" "$@"
