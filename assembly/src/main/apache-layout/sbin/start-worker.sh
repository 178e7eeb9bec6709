#!/usr/bin/env bash
# Starts a standalone worker on this machine.
# usage: start-worker.sh spark://HOST:PORT [--host HOST] [--cores N] [--memory SIZE]
export SPARK_HOME=${SPARK_HOME:-$(cd "$(dirname "$0")/.." && pwd)}
exec "$SPARK_HOME/sbin/spark-daemon.sh" start org.apache.spark.deploy.worker.Worker 1 "$@"
