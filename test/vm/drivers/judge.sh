#!/bin/sh
# judge.sh LOCKGAP KERNEL: runs every profile and holds the default view against verdicts.tsv.
# shellcheck source=test/cli/common.sh
. "$(dirname "$0")/../../cli/common.sh"

for profile in $(awk -F'\t' '!/^#/ { print $1 }' "$tests/verdicts.tsv" | sort -u); do
	expect "0 1" run "$profile" --kernel "$2" --format json
	report_has '.complete'
	jq --arg profile "$profile" '.findings[] | . + {profile: $profile}' out >>findings.json
done
jq -rn --arg kernel "$2" --rawfile table "$tests/verdicts.tsv" -f "$tests/judge.jq" findings.json
