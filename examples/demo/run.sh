#!/usr/bin/env bash
# The demo behind `make demo`, which sets CLI, PLUGIN and WORDCOUNT. It works in a temporary directory.
set -euo pipefail

demo_directory=$(cd "$(dirname "$0")" && pwd)
bin_directory=$demo_directory/../../bin
work_directory=$(mktemp -d)
simulator_pid=

clean_up() {
  [[ -z $simulator_pid ]] || { kill "$simulator_pid" 2>/dev/null && wait "$simulator_pid"; } || true
  rm -rf "$work_directory"
}
trap clean_up EXIT
trap 'echo; echo "Interrupted. Cleaning up."; exit 130' INT TERM

print_step() { printf '\n=== %s\n\n' "$*"; }

run_cli() {
  echo "\$ $(basename "$CLI") $*"
  "$CLI" "$@"
}

print_counts() {
  echo "The word counts of \"$(cat input.txt)\":"
  sort counts.txt | sed 's/^/  /'
}

cd "$work_directory"
export TMPDIR=$work_directory # Beam's local runner leaves temporary directories behind
cp "$demo_directory/main.tf" "$demo_directory/input.txt" .
mkdir -p "mirror/$PLUGIN"
cp "$bin_directory/terraform-provider-beam" "mirror/$PLUGIN/"
cat >terraformrc <<EOF
provider_installation {
  filesystem_mirror { path = "$work_directory/mirror" }
}
EOF

print_step "Dataflow is SIMULATED here, on this machine. No cloud account is used. The word count is a real Beam pipeline."
"$bin_directory/dataflow-sim" -pace 300ms -inject worker-errors:parameter.window_size=0m -templates "$demo_directory/../templates" -url-file url > >(grep --line-buffered -E '^[0-9]' | while read -r line; do echo "    [simulator] $line"; done) &
simulator_pid=$!
until [[ -s url ]]; do
  kill -0 "$simulator_pid"
  sleep 0.1
done

TF_VAR_simulator=$(cat url)
export TF_VAR_simulator TF_VAR_wordcount=$WORDCOUNT TF_CLI_CONFIG_FILE=$work_directory/terraformrc TF_INPUT=0 TF_IN_AUTOMATION=1
[[ -t 1 ]] || export TF_CLI_ARGS=-no-color
"$CLI" init >/dev/null

print_step "1. Launch a classic job and a Flex job, and run the word count"
run_cli apply -auto-approve
print_counts

print_step "2. Nothing has changed, so the plan is empty and nothing runs again"
run_cli plan -detailed-exitcode

print_step "3. A bad parameter fails at plan, before any launch"
if run_cli plan -var window=soon 2>&1; then exit 1; fi

print_step "4. A new parameter updates both jobs by name, and a new input runs the word count again"
echo "to update is to keep state" >input.txt
run_cli apply -auto-approve -var window=5m
print_counts

print_step "5. A new worker limit reaches the running job, which keeps its ID"
run_cli apply -auto-approve -var window=5m -var max_workers=20

print_step "6. A bad release starts and then throws. The health check fails the apply, and the job is rolled back"
if run_cli apply -auto-approve -var window=5m -var max_workers=20 -var clicks_window=0m 2>&1; then exit 1; fi

print_step "7. The previous release runs, so its plan is empty"
run_cli plan -detailed-exitcode -var window=5m -var max_workers=20

print_step "8. Destroy drains both jobs"
run_cli destroy -auto-approve -var window=5m -var max_workers=20 | grep -Ev '^ +[-#}]|^$'

print_step "Done. Dataflow was simulated; nothing is left running."
