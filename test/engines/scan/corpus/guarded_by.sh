#!/bin/sh
# guarded_by.sh LOCKGAP
# Takes __guarded_by() out of the drivers of `latest`, and counts the annotations that `rules` finds
# by itself. Fails below 7 in 10, leaving out the fields that are seen in one calling context alone.
kernel=latest
# shellcheck source=test/cli/common.sh
. "$(dirname "$0")/../../../cli/common.sh"
# shellcheck source=test/vm/mutation/tree.sh
. "$tests/../../../vm/mutation/tree.sh"

(cd "$source" && grep -rE --include='*.[ch]' '__(pt_)?guarded_by\(' drivers sound) >annotations
files=$(cut -d : -f 1 annotations | uniq)
# A header's users are the files beside it.
paths=$(echo "$files" | sed 's,/[^/]*\.h$,,' | sort -u)

# shellcheck disable=SC2086 # a list of names
expect 0 rules --source "$tree" $paths --format json
jq '[.rules[] | select(.stated_by == "__guarded_by")]' out >stated.json
for file in $files; do
	rm "$tree/$file"
	sed -E 's/__(pt_)?guarded_by\([^)]*\)//' "$source/$file" >"$tree/$file"
done
# shellcheck disable=SC2086 # a list of names
expect 0 rules --source "$tree" $paths --format json

# What is still stated is in the kernel's headers.
jq -r --slurpfile stated stated.json '[.rules[] | [.variable, .lock]] as $mined |
	[.rules[] | select(.stated_by == "__guarded_by") | [.variable, .lock]] as $kernels | $stated[0][] |
	[.variable, .lock] as $rule | select($rule | IN($kernels[]) | not) |
	[if .contexts < 2 then "one use" elif $rule | IN($mined[]) then "mined" else "missed" end] + $rule | @tsv' out |
	sort | tee results
mined=$(grep -c '^mined' results)
used=$(($(wc -l <annotations) - $(awk '/^one use/' results | wc -l)))
echo "mined $mined of $used"
[ $((mined * 10)) -ge $((used * 7)) ]
