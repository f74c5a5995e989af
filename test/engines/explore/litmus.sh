#!/bin/sh
# Each verdict of litmus.tsv on a stripped binary. Going by conflicts, each distinct execution is run
# exactly once, and the default runs no more.
# shellcheck source=test/cli/common.sh
. "$(dirname "$0")/../../cli/common.sh"
export XDG_CACHE_HOME="$scratch/cache"

awk -f "$tests/litmus.awk" "$tests/litmus.tsv"
grep -v '^#' "$tests/litmus.tsv" | cut -f1,4- >expected
under_pso=0
while read -r name sc tso pso; do
	gcc -O2 -s -pthread "$name.c" -o litmus
	for verdict in "sc:$sc" "tso:$tso" "pso:$pso"; do
		case $verdict in
		*:yes:*) wanted=1 ;;
		*) wanted=0 ;;
		esac
		printf '%s: ' "$name"
		set -- --model "${verdict%%:*}" --keep-going --format json ./litmus
		expect $wanted explore "$@" </dev/null
		report_has ".complete and .stats.executions <= ${verdict##*:}"
		expect $wanted explore --equivalence conflicts "$@" </dev/null
		report_has ".complete and .stats.executions == ${verdict##*:}"
	done
	under_pso=$((under_pso + $(jq '.stats | .executions + .redundant_executions' out)))
done <expected
echo "$under_pso executions under PSO, with those abandoned as redundant"
[ "$(wc -l <expected)" -eq 24 ] || fail "tests are missing"
[ "$under_pso" -le 496 ] || fail "that is more than BiRD needs"
