#!/bin/sh
# Each program in programs/, built in several ways, has lines "// MODEL [ARGUMENT]: VERDICT".
# shellcheck source=test/cli/common.sh
. "$(dirname "$0")/../../cli/common.sh"
export XDG_CACHE_HOME="$scratch/cache"

check() {
	source=$1
	shift
	echo "$* $source"
	"$@" -pthread "$source" -o program
	sed -nE 's,^// (sc|tso|pso) ?([a-z-]*): ([a-z]+)$,\1 \3 \2,p' "$source" >verdicts
	[ -s verdicts ] || fail "$source has no verdicts"
	while read -r model verdict argument <&3; do
		expect "0 1" explore --model "$model" --time-limit 120 --format json -- ./program ${argument:+"$argument"}
		if [ "$verdict" = clean ]; then
			report_has '.complete and .findings == []'
		else
			report_has "[.findings[].kind] == [\"$verdict\"]"
			jq '.findings[0].interleaving' out >steps
			expect 1 explore --replay "$(jq -r '.findings[0].schedule' out)" --format json -- ./program ${argument:+"$argument"}
			jq '.findings[0].interleaving' out | cmp -s - steps || fail "the replay took other steps"
		fi
	done 3<verdicts
}

for source in "$tests"/programs/*.c; do
	check "$source" gcc -O0 -g
	check "$source" gcc -O2 -s -no-pie
	check "$source" clang-19 -O1 -s
done
check "$tests/programs/library.cpp" g++ -O2 -s
check "$tests/programs/library.cpp" clang++-19 -O0 -g
