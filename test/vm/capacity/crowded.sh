#!/bin/sh
# crowded.sh LOCKGAP CPUS RUNS NEEDED PART...
# Runs those parts of crowded/ for 10 s. In NEEDED of the RUNS all their races must be found,
# and nothing else in any.
# shellcheck source=test/cli/common.sh
. "$(dirname "$0")/../../cli/common.sh"

cpus=$2 runs=$3 needed=$4
shift 4
races='' parameters=''
for part; do
	parameters="$parameters --module-param $part=1"
	case $part in
	queues) races="$races queue.racy_with_wrong_lock queue.racy_without_lock" ;;
	*) races="$races ${part%s}.racy" ;;
	esac
done

found=0
for _ in $(seq "$runs"); do
	# shellcheck disable=SC2086 # one word for each option
	expect "0 1" run "$tests/crowded" --cpus "$cpus" --duration 10 $parameters -o run --format json
	report_has '.complete'
	case $parameters in
	*flows*) report_has 'any(.blind_spots[]; .kind == "thin-sampling" and (.message | startswith("expire_flows()")))' ;;
	esac
	missed=$(jq -r --arg races "$races" '$races | splits(" ") | select(. != "")' out |
		grep -vxF "$(jq -r '.findings[].variable' out)") || found=$((found + 1))
	[ -z "$missed" ] || echo "missed: $missed"
	expect "0 1" analyze run/lockgap.log --all --format json
	report_has 'all(.findings[].variable; test("safe") | not)'
done
echo "all races were found in $found of $runs runs"
[ "$found" -ge "$needed" ] || fail "that is fewer than $needed"
