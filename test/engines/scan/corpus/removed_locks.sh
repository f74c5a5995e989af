#!/bin/sh
# removed_locks.sh LOCKGAP HALF COUNT [SEED [FOLDER]]
# Removes COUNT locks, one at a time, from the folders of HALF: tuning or aside. They are drawn from the
# source text alone, at most 4 from a folder, among the sections that change a member or a list and whose
# lock their file takes twice more. Prints each with `shown`, the filter that hides it, or `missed`.
# FOLDER keeps the summaries, so that a change to the analysis alone needs no compiling.
half=$2 count=$3 seed=${4:-1} kept=${5:+$(realpath -m "$5")} kernel=6.12
# shellcheck source=test/cli/common.sh
. "$(dirname "$0")/../../../cli/common.sh"
# shellcheck source=test/vm/mutation/tree.sh
. "$tests/../../../vm/mutation/tree.sh"
# shellcheck source=test/engines/scan/corpus/outcome.sh
. "$tests/outcome.sh"

changes_memory() {
	awk -v at="$2" -v extent=extent -f "$mutation/remove_lock.awk" "$source/$1" >/dev/null &&
		sed -n "$2,$(cat extent)p" "$source/$1" |
		grep -qE '(->|\.)[a-zA-Z_0-9]+(\[.*\])? *([-+|&]?= |\+\+|--)|list_(add|del|move|splice)' &&
		lock=$(sed -n "$2s/^[^(]*(\([^,)]*\).*/\1/p" "$source/$1") &&
		[ "$(grep -F "($lock" "$source/$1" | grep -c '_lock[a-z_]*(' )" -ge 3 ]
}

grep -v '^#' "$tests/$half/folders.txt" | while read -r folder; do
	# shellcheck disable=SC2046 # a list of names
	list_locks "$seed" $(cd "$source" && find "$folder" -name '*.c' | sort) | sort | sed 20q |
		while read -r rank file line function; do
			! changes_memory "$file" "$line" || echo "$rank $folder $file $line $function"
		done | sed -n 1,4p
done | while read -r rank rest; do
	echo "$(echo "$rank" | sha256sum | cut -c-16) $rest"
done | sort | sed -n "1,${count}p" | sort -k 2 >drawn

while read -r _ folder file line function; do
	[ "$folder" = "${stock:-}" ] || { scan_case "$folder" "$folder" && mv out stock.json; }
	stock=$folder
	remove_lock "$file" "$line"
	scan_case "$file-$line" "$folder"
	restore "$file"
	# What the stock code is reported for does not count.
	jq --slurpfile stock stock.json '[$stock[0].findings[] | [.id, .hidden_by_default]] as $known |
		.findings |= map(select([.id, .hidden_by_default] as $this | $known | index([$this]) | not))' out >new.json
	echo "$(outcome new.json "$function" '')	$file:$line	$function"
done <drawn | tee results
tally results
