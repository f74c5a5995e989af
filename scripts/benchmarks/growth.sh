#!/bin/sh
# shellcheck source-path=SCRIPTDIR
# scripts/bench growth [--json] [--kernel K] [--duration SECONDS] [-o DIR] [PROFILE]
#
# Runs a profile (e1000e) for a time (20 s) and for ten times as long. The exit status is 1 unless
# the log at most doubles, nothing is dropped, and the runtime's memory stays the same and within
# 64 MB. -o keeps the runs, in DIR/short and DIR/long.
set -eu

usage() {
	sed -n 's/^# \(scripts\/bench .*\)/usage: \1/p' "$0" >&2
	exit 2
}

# shellcheck source=lib/common.sh
. "$(dirname "$0")/lib/common.sh"

json=false kernel=6.1 duration=20 output=$scratch
while [ $# -gt 0 ]; do
	case $1 in
	--json) json=true ;;
	--kernel) [ $# -gt 1 ] || usage && kernel=$2 && shift ;;
	--duration) [ $# -gt 1 ] || usage && duration=$2 && shift ;;
	-o) [ $# -gt 1 ] || usage && output=$2 && shift ;;
	-*) usage ;;
	*) break ;;
	esac
	shift
done
[ $# -le 1 ] || usage
case $duration in '' | 0* | *[!0-9]*) usage ;; esac
profile=${1:-e1000e}

# record NAME SECONDS
record() {
	echo "bench: $profile for $2 s" >&2
	"$LOCKGAP" run "$profile" --kernel "$kernel" --duration "$2" -o "$output/$1" --format json \
		>"$scratch/report" 2>"$scratch/output" || true
	# A drop is a result. A run that ended early is not: its log would be small for that reason.
	jq -se --argjson seconds "$2" '.[0] | select(.complete or .stats.dropped > 0) |
		{seconds: $seconds, findings: (.findings | length)} + (.stats |
		{log_bytes, dropped, memory_bytes, accesses, distinct_accesses, call_path_pairs})' \
		"$scratch/report" >>"$scratch/runs" || {
		cat "$scratch/output" >&2
		jq -r '.incomplete_because[]' "$scratch/report" >&2
		fail "$profile gave no measurement"
	}
}

record short "$duration"
record long $((duration * 10))

jq -s --arg driver "$profile" '(.[1].log_bytes / .[0].log_bytes) as $ratio |
	{driver: $driver, runs: ., log_ratio: $ratio, missed: [
		(select($ratio > 2) | "the log more than doubled"),
		(select(any(.dropped > 0)) | "records were dropped"),
		(select(.[0].memory_bytes != .[1].memory_bytes) | "the memory changed"),
		(select(any(.memory_bytes > 64 * 1048576)) | "the memory is above 64 MB")]}' \
	"$scratch/runs" >"$scratch/result"

jq -r --argjson json "$json" 'if $json then . else
	(.runs[] | "\(.seconds) s: log of \(.log_bytes) bytes, \(.dropped) dropped, " +
		"\(.memory_bytes) bytes of memory, \(.accesses) accesses (\(.distinct_accesses) " +
		"distinct), \(.call_path_pairs) call-path pairs, \(.findings) findings"),
	"The log of \(.driver) grew \(.log_ratio * 100 | round / 100) times.",
	"Missed: \(.missed[])." end' "$scratch/result"
jq -e '.missed == []' "$scratch/result" >/dev/null
