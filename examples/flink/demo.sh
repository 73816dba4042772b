#!/usr/bin/env bash
# The demo behind `make demo-flink`, which sets CLI, PLUGIN and FLINK_HOME. It works in a temporary directory.
set -euo pipefail

root=$(cd "$(dirname "$0")/../.." && pwd)
work_directory=$(mktemp -d)
process_ids=()

stop_cluster() {
  [[ ${#process_ids[@]} -eq 0 ]] || { kill -KILL "${process_ids[@]}" && wait; } 2>/dev/null || true
  rm -rf "$work_directory"
}
trap stop_cluster EXIT
trap 'exit 130' INT TERM

print_heading() { printf '\n=== %s\n\n' "$*"; }

run_cli() {
  echo "\$ $(basename "$CLI") $*"
  "$CLI" "$@" 2>&1
}

find_free_port() { python3 -c 'import socket; s = socket.socket(); s.bind(("127.0.0.1", 0)); print(s.getsockname()[1])'; }

# Each line is NUMBER COUNT RELEASE TIME, and each of the four keys must count 1, 2, 3, ...
verify_output() {
  awk '
    { key = $1 % 4; count = ++counts[key] }
    $2 != count || $1 != (count - 1) * 4 + key { print "Line " NR " is wrong: " $0; failed = 1; exit 1 }
    $3 != release { if (NR > 1) print "  " previous "\n  " $0 "   <- " $3 " continues the counts of " release; release = $3 }
    { previous = $0 }
    END { if (failed || release != "v2") exit 1; print "\n" NR " records: none lost, none repeated, and no count reset." }
  ' output.txt
}

cd "$work_directory"
cp "$root/examples/flink/main.tf" .
mkdir -p "mirror/$PLUGIN"
cp "$root/bin/terraform-provider-beam" "mirror/$PLUGIN/"
printf 'provider_installation {\n  filesystem_mirror { path = "%s/mirror" }\n}\n' "$PWD" >terraformrc

port=$(find_free_port)
export TF_VAR_endpoint=http://127.0.0.1:$port TF_VAR_jar=$FLINK_HOME/counter.jar
export TF_CLI_CONFIG_FILE=$PWD/terraformrc TF_INPUT=0 TF_IN_AUTOMATION=1 XDG_CACHE_HOME=$PWD/cache
[[ -t 1 ]] || export TF_CLI_ARGS=-no-color

print_heading "Starting a real Flink cluster at $TF_VAR_endpoint"
"$root/tools/flink.sh" configure "$PWD/cluster" "$port" "$(find_free_port)"
for role in jobmanager taskmanager; do
  "$root/tools/flink.sh" "$role" "$PWD/cluster" >"$role.log" 2>&1 &
  process_ids+=($!)
done
"$CLI" init >/dev/null
until grep -qs 'Successful registration at resource manager' taskmanager.log; do
  for process_id in "${process_ids[@]}"; do
    kill -0 "$process_id" || { tail -n 20 ./*.log && exit 1; }
  done
  sleep 0.5
done

print_heading "1. Launch a pipeline that counts in keyed state"
run_cli apply -auto-approve

print_heading "2. Update and rescale it through a savepoint"
run_cli apply -auto-approve -var release=v2 -var parallelism=2

print_heading "3. A renamed step fails before the running job is stopped"
if run_cli apply -auto-approve -var release=v3 -var parallelism=2 -var defect=RENAMED_STEP; then exit 1; fi

print_heading "4. A release that cannot read the state is rolled back"
if run_cli apply -auto-approve -var release=v3 -var parallelism=2 -var defect=CHANGED_CODER; then exit 1; fi

print_heading "5. Destroy stops the job with a savepoint"
run_cli destroy -auto-approve | grep -Ev '^ +[-#}]|^$'

print_heading "The pipeline's output (number, count, release, time)"
verify_output
