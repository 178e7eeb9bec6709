#!/usr/bin/env bash
# Starts the Spark Connect server on this machine.
# usage: start-connect-server.sh [spark-submit options]
export SPARK_HOME=${SPARK_HOME:-$(cd "$(dirname "$0")/.." && pwd)}
exec "$SPARK_HOME/sbin/spark-daemon.sh" submit org.apache.spark.sql.connect.service.SparkConnectServer 1 \
  --name "Spark Connect server" "$@"
