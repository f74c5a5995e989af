#!/bin/sh
# A guest that crashes or blocks is replaced, and the search goes on. The crash gets a reproducer,
# which is tried on the plain driver too.
# shellcheck source=test/cli/common.sh
. "$(dirname "$0")/../../cli/common.sh"

expect 1 fuzz "$tests/brittle" --duration 40 --corpus corpus.toml -o found --format json
report_has '.stats.guests >= 3 and any(.findings[]; .variable == "brittle.racy_count")'
report_has '.incomplete_because | any(. == "a task was blocked in brittle_ioctl()")'
report_has '[.crashes[] | .title, .without_instrumentation] ==
	["BUG: kernel NULL pointer dereference in grow", true]'
file=$(jq -r '.crashes[0].reproducer' out)
[ "$(grep -c '^  {' "$file")" -eq 2 ] || fail "$(cat "$file") is not just the fault and the ioctl"
contains "$file" 'call = "grow:kmalloc#1"'

expect 1 run "$tests/brittle" --replay "$file" --fail-on harmful --format json
report_has '.crashes[0].title == "BUG: kernel NULL pointer dereference in grow"'
