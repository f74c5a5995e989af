#!/bin/sh
# A guest that goes silent is stopped, and its log is analysed.
# shellcheck source=test/cli/common.sh
. "$(dirname "$0")/common.sh"

printf 'sleep 3\necho going quiet\nsleep 1\nhalt -f\n' >hang.sh
expect 1 run "$(module counter)" --workload hang.sh --format json
contains err "the guest hung while running the workload"
contains err "going quiet"
report_has '.complete == false and any(.findings[]; .variable == "tally.count")'
