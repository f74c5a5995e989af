#!/bin/sh
# 100 cycles of load, traffic and unload under one runtime.
# shellcheck source=test/vm/endurance/common.sh
. "$(dirname "$0")/common.sh"

endures "0 1" e100 --workload "$tests/guest/reload.sh" --duration 1000
guest_said "finished 100 cycles"
report_has '.coverage | length == 1'
# Each load reuses the memory of the last, and must not be taken to race with it.
report_has 'all(.findings[].accesses[]; .entry_point | IN("e100_probe", "e100_remove") | not)'
