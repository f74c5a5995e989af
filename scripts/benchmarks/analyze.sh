#!/bin/sh
# shellcheck source-path=SCRIPTDIR
# scripts/bench analyze [--json] [LOG]
#
# The time and memory of `lockgap analyze` on a real log, and on one with ten times as many sites,
# records and findings. LOG has one module, which lies beside it; the default is a new run of e1000e,
# for 200 s. The exit status is 1 if either grows more than 15 times.
set -eu

usage() {
	sed -n 's/^# \(scripts\/bench .*\)/usage: \1/p' "$0" >&2
	exit 2
}

# shellcheck source=lib/common.sh
. "$(dirname "$0")/lib/common.sh"

json=false
[ "${1:-}" != --json ] || { json=true && shift; }
[ $# -le 1 ] || usage
case ${1:-} in -*) usage ;; esac

copies=10
enlarge=$(dirname "$LOCKGAP")/../test/engines/trace/enlarge_log
[ -x "$enlarge" ] || fail "$enlarge is missing: run make test-programs, and measure the program in build/"
[ -x /usr/bin/time ] || fail "/usr/bin/time is missing: apt-get install time"

log=${1:-$scratch/run/lockgap.log}
if [ $# -eq 0 ]; then
	"$LOCKGAP" run e1000e --duration 200 -o "$scratch/run" >/dev/null || [ $? -ne 2 ] || exit 2
fi

# time_analysis NAME LOG: the least processor time of five runs, and the most memory.
time_analysis() {
	for _ in 1 2 3 4 5; do
		/usr/bin/time -q -a -o "$scratch/$1.times" -f '[%U, %S, %M]' \
			"$LOCKGAP" analyze "$2" --all --format json >"$scratch/$1.json" ||
			[ $? -ne 2 ] || exit 2
	done
	jq --slurpfile times "$scratch/$1.times" '{log_bytes: .stats.log_bytes,
		findings: (.findings | length),
		seconds: ($times | map((.[0] + .[1]) * 100 | round / 100) | min),
		memory_bytes: ($times | map(.[2] * 1024) | max)}' "$scratch/$1.json" >>"$scratch/runs"
}

time_analysis real "$log"

name=$(jq -r '.coverage[0].module // empty' "$scratch/real.json" | sed 's/_/[-_]/g')
module=$(find "$(dirname "$log")" -maxdepth 1 -name "$name.ko" | grep -m1 .) ||
	fail "the module of $log is not beside it"
objcopy --dump-section .comment.lockgap="$scratch/sites" "$module" "$scratch/unused.ko"

# Findings with the same names would merge, so each copy's fields and locks get their own.
mkdir "$scratch/large"
for copy in $(seq 0 $((copies - 1))); do
	jq -c --arg prefix "copy${copy}_" '.sites[] |= (
		if .kind != "slot" and .name then .name = $prefix + .name else . end |
		if .arguments then .arguments[][1] |= if startswith("#") then . else $prefix + . end
		else . end)' "$scratch/sites" >"$scratch/renamed"
	objcopy --update-section .comment.lockgap="$scratch/renamed" "$module" \
		"$scratch/large/copy$copy.ko"
done
"$enlarge" "$log" $copies "$(jq -s 'map(.sites | length) | add' "$scratch/sites")" \
	>"$scratch/large/lockgap.log"

time_analysis large "$scratch/large/lockgap.log"
jq -se ".[1].findings == .[0].findings * $copies" "$scratch/runs" >/dev/null ||
	fail "the larger log does not give $copies times the findings: $(jq -sc . "$scratch/runs")"
jq -se '.[0].seconds >= 0.05' "$scratch/runs" >/dev/null || fail "$log is too small to time"

jq -s '{runs: ., time_ratio: (.[1].seconds / .[0].seconds),
	memory_ratio: (.[1].memory_bytes / .[0].memory_bytes)}' "$scratch/runs" >"$scratch/result"
jq -r --argjson json "$json" 'def short: . * 10 | round / 10; if $json then . else
	(.runs[] | "\(.log_bytes) bytes, \(.findings) findings: \(.seconds) s, " +
		"\(.memory_bytes / 1048576 | round) MB"),
	"The time grew \(.time_ratio | short) times, and the memory \(.memory_ratio | short) times."
	end' "$scratch/result"
jq -e '.time_ratio <= 15 and .memory_ratio <= 15' "$scratch/result" >/dev/null
