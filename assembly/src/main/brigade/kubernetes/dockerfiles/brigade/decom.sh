#!/usr/bin/env bash
# Asks this container's executor to hand over its blocks, and waits until it has gone.
# Spark runs /opt/decom.sh before it stops a pod, where spark.decommission.enabled is set.
set -euo pipefail

executor=$(pgrep --oldest --exact java)
kill -s PWR "$executor"
tail --pid="$executor" --follow /dev/null
