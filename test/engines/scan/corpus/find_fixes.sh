#!/bin/sh
# find_fixes.sh LOCKGAP
# Lists the functions that `latest` locks more than 6.1 does, and has otherwise hardly changed: they
# take a lock that their folder had already, or have the same lines with a lock moved. Whether that fixed
# a race is for a judge to say.
set -eu
export LC_ALL=C

here=$(cd "$(dirname "$0")" && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

for kernel in 6.1 latest; do
	source=$("$1" fetch --kernel $kernel --format json | jq -r .source)
	(cd "$source" && grep -rlE --include='*.c' '_lock|guard\(' drivers sound | xargs awk -f "$here/locking.awk") |
		sort -u -k 1,1 >"$scratch/$kernel"
done

join -t '	' "$scratch/6.1" "$scratch/latest" | awk -F '\t' '
	function folderOf(place) { return substr(place, 1, match(place, /\/[^\/]*$/)) }
	FILENAME != "-" {
		for (count = split($3, locks, " "); count > 0; count--)
			had[folderOf($1), locks[count]]
		next
	}
	$4 == $8 && $2 == $6 && $5 != $9 { print $1 "\tmoved" }
	$6 >= $2 - 8 && $6 <= $2 + 20 {
		for (count = split($7, locks, " "); count > 0; count--) {
			if (!index($3, " " locks[count] " ") && (folderOf($1), locks[count]) in had &&
			    split($7, all, " ") > split($3, all, " "))
				print $1 "\t" locks[count]
		}
	}' "$scratch/6.1" -
