# shellcheck shell=sh
# For tests whose programs have lines "// MODEL [ARGUMENT]: VERDICT". That is `clean`, `fails`, or a kind of failure.
# shellcheck source=test/cli/common.sh
. "$(dirname "$0")/../../cli/common.sh"
export XDG_CACHE_HOME="$scratch/cache"

# check SOURCE COMPILER [OPTION...]
check() {
	source=$1 compiler=$2
	shift 2
	echo "$compiler $* $source"
	"$compiler" "$source" "$@" -o program
	sed -nE 's,^// (sc|tso|pso) ?([a-z-]*): ([a-z-]+)$,\1 \3 \2,p' "$source" >verdicts
	[ -s verdicts ] || fail "$source has no verdicts"
	while read -r model verdict argument <&3; do
		expect "0 1" explore --model "$model" --time-limit 120 --format json -- ./program ${argument:+"$argument"}
		if [ "$verdict" = clean ]; then
			report_has '.complete and .findings == []'
		else
			[ "$verdict" = fails ] || report_has "[.findings[].kind] == [\"$verdict\"]"
			jq '.findings[0].interleaving' out >steps
			expect 1 explore --replay "$(jq -r '.findings[0].schedule' out)" --format json -- ./program ${argument:+"$argument"}
			jq '.findings[0].interleaving' out | cmp -s - steps || fail "the replay took other steps"
		fi
	done 3<verdicts
}
