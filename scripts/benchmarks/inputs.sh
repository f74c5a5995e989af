#!/bin/sh
# shellcheck source-path=SCRIPTDIR
# scripts/bench inputs
#
# The processor time to read large files of users, at two sizes to show how it grows: baselines with
# either kind of line end, and saved reports.
set -eu

# shellcheck source=lib/common.sh
. "$(dirname "$0")/lib/common.sh"

report=$root/test/formats/report-1.json

# timed LABEL FILE ARGUMENT...
timed() {
	label=$1 bytes=$(stat -c %s "$2")
	shift 2
	/usr/bin/time -q -f '%U %S' -o "$scratch/time" "$LOCKGAP" "$@" >/dev/null || [ $? -ne 2 ] || exit 2
	LC_ALL=C awk -v label="$label" -v mb="$((bytes / 100000))e-1" '{ seconds = $1 + $2
		printf "%-36s %6.1f MB %6.2f s %6.1f MB/s\n", label, mb, seconds, mb / (seconds + 1e-3) }' "$scratch/time"
}

for entries in 10000 100000; do
	seq $entries | awk 'BEGIN { print "format = 1" }
		{ printf "\n[[known]]\nfield = \"device.field%d\"\nfunction = \"function%d\"\n", $1, $1 }' >"$scratch/LF"
	sed 's/$/\r/' "$scratch/LF" >"$scratch/CRLF"
	for ends in LF CRLF; do
		timed "baseline of $entries entries, $ends" "$scratch/$ends" report "$report" --baseline "$scratch/$ends"
	done
done

for findings in 3000 30000; do
	jq --argjson count $findings '.findings |= [.[0] + (range($count) | {variable: "device.field\(.)"})]' \
		"$report" >"$scratch/report"
	timed "report of $findings findings, as text" "$scratch/report" report "$scratch/report"
done
