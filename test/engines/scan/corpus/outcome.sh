# shellcheck shell=sh disable=SC2154 # It is read after common.sh and tree.sh.
# What the scripts of the corpus have in common.
kept=${kept:-$scratch/kept}
mkdir -p "$kept"

# scan_case NAME PATH...: the file `out` gets all findings for those paths of $tree.
scan_case() {
	summaries=$kept/$(echo "$1" | tr / -).bin
	shift
	[ -f "$summaries" ] ||
		expect 0 scan --source "$tree" "$@" --shard 1/1 -o "$summaries" </dev/null >/dev/null
	expect "0 1 3" scan --merge "$summaries" --all --format json </dev/null >/dev/null
}

# outcome REPORT FUNCTION FIELDS: of the findings whose offender is reached through that function, and
# that are on one of the fields if there are any.
outcome() {
	jq -r --arg function "$2" --arg fields "$3" '[.findings[] |
		select($fields == "" or (.variable | rtrimstr("[]") | IN($fields | split(",")[] | rtrimstr("[]")))) |
		select(any(.accesses[0].call_path[]; .function == $function)) | .hidden_by_default] |
		if length == 0 then "missed" elif any(. == null) then "shown" else group_by(.) | max_by(length)[0] end' "$1"
}

tally() {
	echo "Of $(wc -l <"$1"):"
	cut -f 1 "$1" | sort | uniq -c | sort -rn
}
