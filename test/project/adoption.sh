#!/bin/sh
# The worked example of docs/ci.md: a driver goes from its findings, through a baseline and a fix,
# to a clean run.
# shellcheck source=test/cli/common.sh
. "$(dirname "$0")/../cli/common.sh"

cp -r "$tests/meter" "my meter"

# The source shows both, though the lock has no majority.
expect 1 scan "my meter" --format json
report_has '[.findings[].accesses[0].function] | sort == ["meter_calibrate", "meter_clear"]'
expect 0 scan "my meter" --threshold 0.6

# The run seeds the rule, and that finds the sibling that never ran. Both engines see meter_clear().
expect 1 check "my meter" --threshold 0.6 --format json
report_has '.complete and [.findings[] | .variable, .accesses[0].function, .evidence, .code_ran] ==
	["meter.level", "meter_clear", "witnessed", null, "meter.level", "meter_calibrate", "static", false]'
report_has 'all(.findings[]; .rule.seen_at_run_time) and .coverage[0].module == "meter"'
mv out first.json
expect 1 report first.json
contains out "the offending function never ran"

# The team accepts what is there, except the race that it is about to fix.
expect 0 report first.json --write-baseline "my meter/known.toml"
echo 'baseline = "known.toml"' >>"my meter/lockgap.toml"
expect 0 report first.json --config "my meter/lockgap.toml"
contains out "Left out: 2 in the baseline"
sed -i 's/"meter_clear"/"meter_calibrate"/' "my meter/known.toml"
expect 1 report first.json --config "my meter/lockgap.toml" --format json
report_has '[.findings[].accesses[0].function] == ["meter_clear"] and .stats.baselined == 1'

# The fix also moves the lines of the race that stays.
sed -i 's/^\tm->level = 0;/\tspin_lock(\&m->lock);\n&\n\tspin_unlock(\&m->lock);/' "my meter/meter.c"
expect 0 check "my meter"
contains out "Left out: 1 in the baseline"
contains out "No new races."
