#!/usr/bin/env bash
# Runs "driver" and "executor" as Spark's Kubernetes scheduler asks for them, and any other command as it is.
set -eo pipefail

# Hadoop needs a user name, which an id that the cluster picked lacks.
if ! getent passwd "$UID" >/dev/null; then
  NSS_WRAPPER_PASSWD=$(mktemp) NSS_WRAPPER_GROUP=$(mktemp)
  echo "spark:x:$UID:$(id -g):Spark:$SPARK_HOME/work-dir:/bin/false" >"$NSS_WRAPPER_PASSWD"
  echo "spark:x:$(id -g):" >"$NSS_WRAPPER_GROUP"
  export LD_PRELOAD=libnss_wrapper.so NSS_WRAPPER_PASSWD NSS_WRAPPER_GROUP
fi

if [[ -n $HADOOP_HOME && -z $SPARK_DIST_CLASSPATH ]]; then
  SPARK_DIST_CLASSPATH=$("$HADOOP_HOME/bin/hadoop" classpath)
  export SPARK_DIST_CLASSPATH
fi

case $1 in
  driver)
    exec tini -s -- "$SPARK_HOME/bin/spark-submit" --deploy-mode client \
      --conf "spark.driver.bindAddress=$SPARK_DRIVER_BIND_ADDRESS" \
      --conf "spark.executorEnv.SPARK_DRIVER_POD_IP=$SPARK_DRIVER_BIND_ADDRESS" "${@:2}"
    ;;
  executor)
    java_options=()
    for name in $(printf '%s\n' "${!SPARK_JAVA_OPT_@}" | sort --version-sort); do
      java_options+=("${!name}")
    done
    class_path=${SPARK_CONF_DIR:-$SPARK_HOME/conf}
    for entry in "$HADOOP_CONF_DIR" "$SPARK_CLASSPATH" "$SPARK_HOME/jars/*" "$SPARK_EXTRA_CLASSPATH" \
      "$SPARK_DIST_CLASSPATH" "$PWD"; do
      class_path+=${entry:+:$entry}
    done
    if [[ -n $SPARK_EXECUTOR_LIBRARY_PATH ]]; then
      export LD_LIBRARY_PATH=$SPARK_EXECUTOR_LIBRARY_PATH${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
    fi
    exec tini -s -- "${JAVA_HOME:+$JAVA_HOME/bin/}java" "${java_options[@]}" \
      "-Xms$SPARK_EXECUTOR_MEMORY" "-Xmx$SPARK_EXECUTOR_MEMORY" -cp "$class_path" \
      org.apache.spark.scheduler.cluster.k8s.KubernetesExecutorBackend \
      --driver-url "$SPARK_DRIVER_URL" --app-id "$SPARK_APPLICATION_ID" \
      --executor-id "$SPARK_EXECUTOR_ID" --cores "$SPARK_EXECUTOR_CORES" \
      --resourceProfileId "$SPARK_RESOURCE_PROFILE_ID" \
      --hostname "$SPARK_EXECUTOR_POD_IP" --podName "$SPARK_EXECUTOR_POD_NAME"
    ;;
  *) exec "$@" ;;
esac
