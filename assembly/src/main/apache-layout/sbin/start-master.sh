#!/usr/bin/env bash
# Starts the standalone master on this machine.
# usage: start-master.sh [--host HOST] [--port PORT] [--webui-port PORT]
export SPARK_HOME=${SPARK_HOME:-$(cd "$(dirname "$0")/.." && pwd)}
exec "$SPARK_HOME/sbin/spark-daemon.sh" start org.apache.spark.deploy.master.Master 1 "$@"
