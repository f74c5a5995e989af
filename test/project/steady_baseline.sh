#!/bin/sh
# steady_baseline.sh LOCKGAP DRIVER
# A baseline from one run passes 19 of the next 20.
# shellcheck source=test/cli/common.sh
. "$(dirname "$0")/../cli/common.sh"

expect "0 3" run "$2" --write-baseline known.toml
passed=0
for _ in $(seq 20); do
	expect "0 1 3" run "$2" --baseline known.toml --format json
	jq -r '.findings[] | "new: \(.variable) in \([.accesses[].function] | join(" and "))"' out
	passed=$((passed + (status == 0)))
done
echo "$passed of 20 passed"
[ $passed -ge 19 ]
