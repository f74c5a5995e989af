#!/bin/sh
# What users stored with a released version still opens whole. Never regenerate these fixtures: add
# new ones beside them. The log is a run of test/cli/modules/counter.
# shellcheck source=test/cli/common.sh
. "$(dirname "$0")/../cli/common.sh"

cp "$tests/log-1.bin" lockgap.log
objcopy -I binary -O elf64-x86-64 --rename-section .data=.comment.lockgap,contents \
	"$tests/sites-1.jsonl" counter.ko
expect 1 analyze lockgap.log --format json
report_has '.schema == 1 and .complete and .stats.distinct_accesses == 6'
report_has '[.findings[] | .id, .variable, .evidence] == ["62fee68851f93404", "tally.count", "overlapped"]'
report_has '[.findings[0].accesses[] | .function, .line, .locks] ==
	["count_carelessly", 33, [], "count_carefully", 21, ["tally.lock"]]'

# The kernel is looked up after the profile has been read.
refuses "no-such-kernel" run "$tests/profile-1.toml" --kernel no-such-kernel

expect 1 scan --merge "$tests/summaries-1.bin" --format json
report_has '[.findings[] | .id, .variable, .accesses[0].line] == ["d502f4527d29a7db", "dev.count", 5]'

# A schedule fits only the binary that it came from, but it is read whole before that shows.
refuses "behaves differently than $tests/schedule-1.txt says, at step 1" \
	explore --replay "$tests/schedule-1.txt" true
