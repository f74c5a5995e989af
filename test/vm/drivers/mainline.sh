#!/bin/sh
# On Debian's latest kernel every profile runs to its end, and e100's timer and poll are known.
# shellcheck source=test/cli/common.sh
. "$(dirname "$0")/../../cli/common.sh"

for profile in $("$lockgap" profiles --format json | jq -r '.[] | select(.kind == "profile").name'); do
	expect "0 1" run "$profile" --kernel latest --format json
	report_has '.complete and all(.blind_spots[]; .kind != "wrong-rule")'
	[ "$profile" != e100 ] ||
		report_has '[.findings[].variable] | index("nic.flags") and (index("nic.ru_running") | not)'
done
