#!/bin/sh
# Whatever a random pthread program does on this machine must be among what is explored, by
# either equivalence.
# native.sh LOCKGAP [SEEDS]
# shellcheck source=test/cli/common.sh
. "$(dirname "$0")/../../cli/common.sh"
export XDG_CACHE_HOME="$scratch/cache" LC_ALL=C

gcc -O1 -pthread "$tests/random_threads.c" -o random
for seed in $(seq "${2:-40}"); do
	ending=0
	timeout 20 ./random "$seed" 200 >runs || ending=$?
	case $ending in
	0) sort -u runs >native ;;
	124) echo deadlock >native ;;
	*) fail "seed $seed ends with status $ending" ;;
	esac
	for equivalence in observed conflicts; do
		expect 1 explore --equivalence $equivalence --keep-going --format json -- ./random "$seed"
		report_has '.complete and all(.findings[]; .kind == "assertion" or .kind == "deadlock")'
		jq -r '.findings[] | (.message | capture("(?<outcome><.*>)").outcome) // .kind' out | sort -u >$equivalence
	done
	cmp -s observed conflicts || fail "seed $seed has outcomes that depend on the equivalence"
	comm -23 native observed >missed
	[ ! -s missed ] || fail "seed $seed has outcomes that were not explored: $(cat missed)"
	wc -l <native >>counts
done
awk '{ all += $1 } END { print all " outcomes seen natively"; exit all < 3 * NR }' counts ||
	fail "the native runs hardly differ"
