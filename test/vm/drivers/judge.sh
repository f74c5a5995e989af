#!/bin/sh
# judge.sh LOCKGAP KERNEL [FOLDER]
# Runs every profile, and holds the default view against verdicts.tsv and known_races.tsv.
# FOLDER keeps the reports; those that it already has are not made again.
reports=${3:+$(realpath "$3")}
# shellcheck source=test/cli/common.sh
. "$(dirname "$0")/../../cli/common.sh"

for file in "$tests"/../../../workloads/profiles/*.toml; do
	profile=$(basename "$file" .toml)
	kept=${reports:-$scratch}/$profile.json
	if [ ! -s "$kept" ]; then
		expect "0 1" run "$profile" --kernel "$2" --format json
		cp out "$kept"
	fi
	cp "$kept" out
	# A race that is found may also strike: hwsim's on its radio's state makes mac80211 warn.
	report_has '.incomplete_because | all(startswith("the guest kernel warned") and (contains("lockgap") | not))'
	jq -r --arg name "$profile" -f "$tests/../rows.jq" out >>findings.tsv
done

awk -F '\t' -v kernel="$2" '
	FILENAME == ARGV[1] { found[$1, $5, $6, $7]; found[$1, $5, $7, $6]; next }
	index("," $5 ",", "," kernel ",") && !(($1, $2, $3, $4) in found) { print "missed: " $0 }' \
	findings.tsv "$tests/known_races.tsv" >out
[ ! -s out ] || fail "a known race was missed"
awk -f "$tests/../score.awk" "$tests/verdicts.tsv" findings.tsv
