#!/bin/sh
# all.sh LOCKGAP KERNEL
# Every module of the list runs by its name, and the median runs 60% of its functions.
# shellcheck source=test/cli/common.sh
. "$(dirname "$0")/../../cli/common.sh"

"$tests/../../../scripts/run-modules" "$lockgap" reports --kernel "$2" >out || fail "some runs were not complete"
cat out
[ "$(sed -n 's/.*median ran \([0-9]*\)%.*/\1/p' out)" -ge 60 ] || fail "the median ran too little"
