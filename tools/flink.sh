#!/usr/bin/env bash
# Runs one process of a Flink session cluster from the jars in $FLINK_HOME/lib and DIRECTORY/lib.
#
#   flink.sh configure DIRECTORY REST_PORT RPC_PORT
#   flink.sh jobmanager DIRECTORY
#   flink.sh taskmanager DIRECTORY
#   flink.sh cli DIRECTORY ARGUMENT...
#
# Every address is 127.0.0.1, because the REST API has no authentication and executes uploaded jars.
set -euo pipefail

command=$1 directory=$2
shift 2

write_configuration() {
  mkdir -p "$directory/tmp"
  cat >"$directory/config.yaml" <<YAML
rest.address: 127.0.0.1
rest.bind-address: 127.0.0.1
rest.port: $1
jobmanager.rpc.address: 127.0.0.1
jobmanager.bind-host: 127.0.0.1
jobmanager.rpc.port: $2
taskmanager.host: 127.0.0.1
taskmanager.bind-host: 127.0.0.1
taskmanager.numberOfTaskSlots: ${FLINK_SLOTS:-4}
taskmanager.cpu.cores: 1.0
taskmanager.memory.framework.heap.size: 128m
taskmanager.memory.framework.off-heap.size: 128m
taskmanager.memory.task.heap.size: 640m
taskmanager.memory.task.off-heap.size: 0m
taskmanager.memory.managed.size: 128m
taskmanager.memory.network.min: 64m
taskmanager.memory.network.max: 64m
taskmanager.memory.jvm-metaspace.size: 256m
taskmanager.memory.jvm-overhead.min: 192m
taskmanager.memory.jvm-overhead.max: 192m
heartbeat.interval: 2000
web.refresh-interval: ${FLINK_CACHE_TIMEOUT_MS:-3000}
heartbeat.timeout: ${FLINK_HEARTBEAT_TIMEOUT_MS:-50000}
io.tmp.dirs: $directory/tmp
web.tmpdir: $directory/tmp
execution.checkpointing.dir: file://$directory/checkpoints
YAML
  cat >"$directory/log4j2.properties" <<'PROPERTIES'
rootLogger.level = INFO
rootLogger.appenderRef.console.ref = console
appender.console.type = Console
appender.console.name = console
appender.console.layout.type = PatternLayout
appender.console.layout.pattern = %d{HH:mm:ss.SSS} %-5p %c{1} %m%n
PROPERTIES
}

# The JVM flags favour a short start over peak throughput.
run_java() {
  local package opens=()
  for package in lang lang.reflect net io nio text time util util.concurrent util.concurrent.atomic util.concurrent.locks; do
    opens+=("--add-opens=java.base/java.$package=ALL-UNNAMED")
  done
  FLINK_CONF_DIR=$directory exec java -Xmx1g -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:-UsePerfData \
    "${opens[@]}" --add-opens=java.base/sun.nio.ch=ALL-UNNAMED --add-exports=java.base/sun.net.util=ALL-UNNAMED \
    -Djava.io.tmpdir="$directory/tmp" -Dlog4j.configurationFile="$directory/log4j2.properties" -cp "$FLINK_HOME/lib/*:$directory/lib/*" "$@"
}

case $command in
configure) write_configuration "$@" ;;
jobmanager) run_java org.apache.flink.runtime.entrypoint.StandaloneSessionClusterEntrypoint --configDir "$directory" ;;
taskmanager) run_java org.apache.flink.runtime.taskexecutor.TaskManagerRunner --configDir "$directory" ;;
cli) run_java org.apache.flink.client.cli.CliFrontend "$@" ;;
*) echo "flink.sh: unknown command \"$command\"" >&2 && exit 2 ;;
esac
