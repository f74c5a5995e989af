#!/bin/sh
# Trouble in the guest is shown and makes the report incomplete. The log is still analysed.
# shellcheck source=test/cli/common.sh
. "$(dirname "$0")/common.sh"

printf 'sleep 3\necho c >/proc/sysrq-trigger\n' >panic.sh
expect 1 run "$(module counter)" --workload panic.sh --format json
contains err "Kernel panic"
report_has '.complete == false and any(.findings[]; .variable == "tally.count")'

expect 3 run "$(module troubled)" --module-param trouble=oops --duration 1
contains err "NULL pointer dereference"
contains err "[troubled]"

expect 3 run "$(module troubled)" --module-param trouble=warn --duration 1
contains err "the guest kernel warned"

printf 'echo the device is not there\nexit 5\n' >fails.sh
expect 3 run "$(module troubled)" --workload fails.sh
contains err "failed with status 5"
contains err "the device is not there"
