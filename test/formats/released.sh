#!/bin/sh
# What users stored with a released version still opens whole. Never regenerate these fixtures: add
# new ones beside them. The log is a run of test/cli/modules/counter.
# shellcheck source=test/cli/common.sh
. "$(dirname "$0")/../cli/common.sh"

for fixture in 1:overlapped 2:witnessed; do
	version=${fixture%:*}
	cp "$tests/log-$version.bin" lockgap.log
	objcopy -I binary -O elf64-x86-64 --rename-section .data=.comment.lockgap,contents \
		"$tests/sites-$version.jsonl" counter.ko
	expect 1 analyze lockgap.log --format json
	report_has '.schema == 1 and .complete and .stats.distinct_accesses == 6'
	report_has '[.findings[] | .id, .variable] == ["62fee68851f93404", "tally.count"]'
	report_has ".findings[0].evidence == \"${fixture#*:}\""
	report_has '[.findings[0].accesses[] | .function, .line, .locks] ==
		["count_carelessly", 33, [], "count_carefully", 21, ["tally.lock"]]'
done

# The kernel is looked up after the profile has been read.
refuses "no-such-kernel" run "$tests/profile-1.toml" --kernel no-such-kernel
refuses "no-such-kernel" run e100 --replay "$tests/actions-1.toml" --kernel no-such-kernel

for version in 1 2 3 4; do
	expect 1 scan --merge "$tests/summaries-$version.bin" --format json
	report_has '[.findings[] | .id, .variable, .accesses[0].line] == ["d502f4527d29a7db", "dev.count", 5]'
done
# Two shards of version 1, and the second again after its file got the lock.
expect 1 scan --merge "$tests"/summaries-1-part-[12].bin
contains out "Note: shards of version 1 do not record their sources"
refuses "both are shard 2/2, and they differ" scan --merge "$tests"/summaries-1-part-*.bin

# A schedule fits only the binary that it came from, but it is read whole before that shows.
for schedule in "$tests"/schedule-[12].txt; do
	refuses "behaves differently than $schedule says, at step 1" explore --replay "$schedule" true
done

# The report is a check of test/project/meter.
expect 1 report "$tests/report-1.json" --format json
report_has '[.findings[] | .id, .evidence] == ["0c9ff75298a4059c", "witnessed", "0004d4e26c3366bd", "static"]'
for version in 1 2; do
	expect 0 report "$tests/report-1.json" --baseline "$tests/baseline-$version.toml"
	contains out "2 in the baseline"
done
sed 's/"meter_clear", reads/"meter_clear", holding = ["meter.lock"], writes = ["meter.level"], reads/' \
	"$tests/baseline-2.toml" >locked.toml
expect 1 report "$tests/report-1.json" --baseline locked.toml --format json
report_has '[.findings[].accesses[0].function] == ["meter_clear"]'
expect 1 report "$tests/report-1.json" --config "$tests/settings-1.toml" --format json
report_has '[.findings[].accesses[0].function] == ["meter_clear"] and .stats.suppressed == 1'

# The first release wrote none of these fields.
jq 'del(.notes, .hidden, .findings[1], .findings[0].rule, .findings[0].code_ran, .findings[0].accesses[].excerpt)' \
	"$tests/report-1.json" >first.json
expect 1 report first.json --format html
contains out "m-&gt;level = 0;"

sed 's/"write"/"Write"/' first.json >edited.json
refuses "'Write' means nothing" report edited.json

jq '.findings = null' first.json >edited.json
refuses "its findings are not a list" report edited.json
jq '.findings = [] | .complete = false' first.json >edited.json
expect 3 report edited.json
