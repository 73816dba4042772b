#!/usr/bin/env bash
# Usage: review.sh PLAN_FILE
# Prints what a saved plan does to each job. Exits with 1 unless every existing job keeps its pipeline state.
set -euo pipefail

changes=$(terraform show -json "$1" | jq -r '
  .resource_changes[]?
  | select(.type | test("^beam_.*_job$"))
  | select(.mode == "managed" and .change.actions != ["no-op"])
  | if .change.actions | index("delete") then "\(.address): delete"
    else "\(.address): \(.change.after.planned_action // "unknown")" end')

echo "$changes"
if grep -Evq '^$|: (none|wait|scale|update|launch)$' <<<"$changes"; then
  echo "This plan needs a manual approval."
  exit 1
fi
