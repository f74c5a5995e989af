#!/bin/sh
# known_race.sh LOCKGAP PROFILE KERNEL EVIDENCE FIELD OFFENDER OTHER LOCK [RUNS NEEDED]
# A real race of a stock driver is reported with default options and at least that evidence, in NEEDED runs out of RUNS.
# KERNEL may end in -arm64, for that architecture.
# shellcheck source=test/cli/common.sh
. "$(dirname "$0")/../../cli/common.sh"

profile=$2 kernel=$3 evidence=$4 runs=${9:-1} needed=${10:-1}
arch=x86_64
[ "${kernel%-arm64}" = "$kernel" ] || arch=arm64

found=0
for run in $(seq "$runs"); do
	expect 1 run "$profile" --kernel "${kernel%-arm64}" --arch $arch --format json
	report_has '.complete and .stats.dropped == 0'
	report_has '.stats | .accesses > .distinct_accesses and .distinct_accesses > 0 and .call_path_pairs > 0'
	if jq -e --arg evidence "$evidence" --arg field "$5" --arg offender "$6" --arg other "$7" --arg lock "$8" '
		any(.findings[]; .variable == $field and (.evidence | IN($evidence, "witnessed")) and
			(.accesses[0] | .function == $offender and .source != null and all(.locks[]; . != $lock)) and
			(.accesses[1] | .function == $other and any(.lock_details[]; .name == $lock and .taken_at != null)))' \
		out >/dev/null; then
		found=$((found + 1))
	else
		echo "run $run missed it"
	fi
done
echo "$5 was $evidence in $found of $runs runs"
[ "$found" -ge "$needed" ] || fail "$needed were needed"
