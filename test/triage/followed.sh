#!/bin/sh
# Following the advice in a copy of the driver ends the finding, and lockdep has no complaint.
# shellcheck source=test/cli/common.sh
. "$(dirname "$0")/../cli/common.sh"
# shellcheck source=test/vm/mutation/tree.sh
. "$tests/../vm/mutation/tree.sh"
# shellcheck source=test/triage/fixes/edits.sh
. "$tests/fixes/edits.sh"

# sed -i makes a new file, so the stock one that it was linked to stays.
edit() {
	file=$tree/drivers/net/$1
	shift
	sed -i "$@" "$file"
}

# each_cause DRIVER FILTER: the filter gets the findings of each of its causes, and $function and $advice.
each_cause() {
	grep "^$1	" "$tests/fixes/causes.tsv" | while IFS='	' read -r _ field function advice; do
		jq -e --arg field "$field" --arg function "$function" --arg advice "$advice" \
			"(.coverage[0].entry_points_never_run | all(.function != \$function)) and
			([.findings[] | select(.variable == \$field and any(.accesses[]; .function == \$function))] | $2)" \
			out >/dev/null || fail "$field in $function() is not such that $2"
		echo "$field in $function(): as expected"
	done
}

debug=$(LOCKGAP=$lockgap "$tests/../../scripts/build-kernel" debug)
for driver in $(grep -v '^#' "$tests/fixes/causes.tsv" | cut -f 1 | uniq); do
	expect 1 run "$driver" --source "$tree" --format json
	# shellcheck disable=SC2016 # jq's variables
	each_cause "$driver" 'any(.advice // "" | contains($advice))'
	"fix_$driver"
	expect "0 1" run "$driver" --source "$tree" --format json
	each_cause "$driver" 'length == 0'
	# Any complaint of the kernel's would make the run incomplete.
	expect "0 1" run "$driver" --source "$tree" --kernel "$debug" -o "$driver" --format json
	contains "$driver/console.txt" "Lock dependency validator"
done
