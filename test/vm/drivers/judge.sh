#!/bin/sh
# judge.sh LOCKGAP KERNEL: runs every profile and holds the default view against verdicts.tsv.
# shellcheck source=test/cli/common.sh
. "$(dirname "$0")/../../cli/common.sh"

for file in "$tests"/../../../workloads/profiles/*.toml; do
	profile=$(basename "$file" .toml)
	expect "0 1" run "$profile" --kernel "$2" --format json
	# A race that is found may also strike: hwsim's on its radio's state makes mac80211 warn.
	report_has '.incomplete_because | all(startswith("the guest kernel warned") and (contains("lockgap") | not))'
	jq --arg profile "$profile" '.findings[] | . + {profile: $profile}' out >>findings.json
done
jq -rn --arg kernel "$2" --rawfile table "$tests/verdicts.tsv" -f "$tests/judge.jq" findings.json
