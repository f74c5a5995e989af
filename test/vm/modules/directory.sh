#!/bin/sh
# A directory with no workload gets the device that it names, and its nodes and files are used.
# shellcheck source=test/cli/common.sh
. "$(dirname "$0")/../../cli/common.sh"

expect 1 run "$tests/gauge" --duration 6 --format json -o kept
report_has '.complete and ([.findings[].variable] | unique == ["gauge.racy_level"])'
# Both devices at the load and after an unbind, and the spare once more after it was unplugged.
[ "$(grep -c 'gauge: probed' kept/console.txt)" -ge 5 ] || fail "the devices did not come and go"
# In the first round of disturbances, although the driver refuses once.
[ "$(sed '/disturbance: unplug/q' kept/console.txt | grep -o 'gauge: resumed .*' | sort -u | wc -l)" -eq 2 ] ||
	fail "the devices were not both suspended"
