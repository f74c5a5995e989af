#!/bin/sh
# fixed_races.sh LOCKGAP HALF [FOLDER]
# Scans 6.1 for each race in HALF/fixed.tsv, and prints it with `shown`, the filter that hides it, or
# `missed`. FOLDER keeps the summaries, so that a change to the analysis alone needs no compiling.
half=$2 kept=${3:+$(realpath -m "$3")}
# shellcheck source=test/cli/common.sh
. "$(dirname "$0")/../../../cli/common.sh"
# shellcheck source=test/vm/mutation/tree.sh
. "$tests/../../../vm/mutation/tree.sh"
# shellcheck source=test/engines/scan/corpus/outcome.sh
. "$tests/outcome.sh"

grep -v '^#' "$tests/$half/fixed.tsv" | while IFS='	' read -r file function fields _ paths undo _; do
	if [ "$undo" != - ]; then
		rm "$tree/$file"
		sed "$undo" "$source/$file" >"$tree/$file"
	fi
	# shellcheck disable=SC2086 # a list of names
	scan_case "$file-$function" $paths
	restore "$file"
	echo "$(outcome out "$function" "$fields")	$file	$function"
done | tee results
tally results
