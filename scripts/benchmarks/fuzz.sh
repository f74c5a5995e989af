#!/bin/sh
# scripts/bench fuzz FOLDER [SECONDS [MODULE...]]
#
# Gives each driver that long, 300 s by default, under `fuzz`, `fuzz --blind` and `run` on the newest
# kernel. The default drivers are those of test/engines/fuzz/aside.txt. Then it replays the
# reproducers of up to 8 findings of each, three times at most, and draws the findings to judge.
# What FOLDER has is not made again, so it can be resumed. JOBS says how many guests run at once, and
# MODES which of fuzz, blind and run are wanted. One that is left out shows as 0.
set -eu
export LC_ALL=C
# shellcheck source=scripts/benchmarks/lib/common.sh
. "$(dirname "$0")/lib/common.sh"

# report FILE ARGUMENT...: unless the file is there. A report that is cut short is never seen.
report() {
	file=$1
	shift
	[ ! -s "$file" ] || return 0
	"$LOCKGAP" "$@" --kernel latest --format json >"$file.part" 2>"$file.err" || [ $? != 2 ] ||
		fail "$(cat "$file.err")"
	mv "$file.part" "$file"
}

# job FOLDER SECONDS fuzz|blind|run MODULE, or job FOLDER SECONDS replay MODULE ID
job() {
	folder=$1 seconds=$2 mode=$3 module=$4
	case $mode in
	fuzz)
		[ -s "$folder/$module.json" ] || rm -rf "$folder/$module.toml" "${folder:?}/$module"
		report "$folder/$module.json" fuzz "$module" --duration "$seconds" --all \
			--corpus "$folder/$module.toml" -o "$folder/$module"
		;;
	blind) report "$folder/$module.blind.json" fuzz "$module" --duration "$seconds" --blind --reduce 0 ;;
	run) report "$folder/$module.run.json" run "$module" --duration "$seconds" ;;
	replay)
		for try in 1 2 3; do
			replayed=$folder/replays/$module.$5.$try.json
			report "$replayed" run "$module" --replay "$folder/$module/reproducers/$5.toml"
			! jq -e --arg id "$5" 'any(.findings[]; .id == $id)' "$replayed" >/dev/null || return 0
		done
		;;
	esac
}

if [ "${1:-}" = --job ]; then
	shift
	job "$@"
	exit
fi

[ $# -ge 1 ] || fail "give it a folder for the reports"
folder=$1 seconds=${2:-300}
shift $(($# < 2 ? $# : 2))
modules=${*:-$(cat "$root/test/engines/fuzz/aside.txt")}
mkdir -p "$folder/replays"

run_jobs() {
	xargs -r -L 1 -P "${JOBS:-1}" sh "$0" --job "$folder" "$seconds"
}

for mode in ${MODES:-fuzz blind run}; do
	# shellcheck disable=SC2086 # a list of names
	printf "$mode %s\n" $modules
done | run_jobs

for module in $modules; do
	jq -r --arg name "$module" -f "$root/test/vm/rows.jq" "$folder/$module.json"
done >"$folder/findings.tsv"
"$root/test/vm/sample.sh" "$folder" 1
awk '$3 == "default" { print "replay", $1, $2 }' "$folder/drawn.tsv" >"$scratch/replays"
run_jobs <"$scratch/replays"

echo "| Driver | Access sites | Run by \`fuzz\` | Blind | \`run\` | Causes by \`fuzz\` | Blind | \`run\` | Actions a second |"
echo "|---|---|---|---|---|---|---|---|---|"
for module in $modules; do
	for mode in "" .blind .run; do
		cat "$folder/$module$mode.json" 2>/dev/null || echo '{"coverage": [], "findings": []}'
	done | jq -rs --arg name "$module" '
		def own(field): [.coverage[] | field] | add // 0;
		[$name, (.[0] | own(.access_sites)),
			(.[] | "\(own(.access_sites_run) * 100 / ([own(.access_sites), 1] | max) | floor)%"),
			(.[] | [.findings[] | select(.hidden_by_default | not) | .cause] | unique | length),
			(.[0].stats | .actions * 1000 / .searched_ms | floor)] | "| " + (map(tostring) | join(" | ")) + " |"'
done | tee "$scratch/table"
for column in 4 5 6; do
	cut -d '|' -f $column "$scratch/table" | sort -n |
		awk '{ share[NR] = $1 + 0 } END { print (share[int((NR + 1) / 2)] + share[int(NR / 2) + 1]) / 2 "%" }'
done | xargs printf 'Median share of sites: %s by fuzz, %s blind, %s by run.\n'
awk -F '|' '{ fuzz += $7; blind += $8; run += $9 }
	END { printf "Causes: %d by fuzz, %d blind, %d by run.\n", fuzz, blind, run }' "$scratch/table"

while read -r _ module id; do
	jq -s --arg id "$id" 'map(any(.findings[]; .id == $id)) | index(true) // "never"' "$folder/replays/$module.$id".?.json
done <"$scratch/replays" | awk '{ all++; first += $1 == 0; shown += $1 !~ /never/ }
	END { printf "%d of %d reproducers showed their finding again, %d at the first try.\n", shown, all, first }'
