#!/bin/sh
# zram is reset only while nobody has the disk open, so a reset does not race with its I/O.
# shellcheck source=test/cli/common.sh
. "$(dirname "$0")/../../cli/common.sh"

expect "0 1" fuzz zram --kernel latest --duration 60 --reduce 0 --corpus corpus.toml --format json
contains corpus.toml "zram0/reset"
report_has '[.findings[] | [.accesses[].call_path[-1].function] | sort] |
	all(. != ["reset_store", "zram_submit_bio"])'
