#!/bin/sh
# Taking the missing lock in a copy of e100 ends the race between its watchdog and e100_configure.
# shellcheck source=test/cli/common.sh
. "$(dirname "$0")/../../cli/common.sh"

race='any(.findings[]; .variable == "nic.flags" and
	([.accesses[].function] | sort) == ["e100_configure", "e100_watchdog"])'

expect 0 fetch --kernel 6.1 --format json
mkdir e100
cp "$(jq -r .source out)/drivers/net/ethernet/intel/e100.c" e100/
echo 'obj-m := e100.o' >e100/Kbuild
expect 1 run ./e100 --profile e100 --format json
report_has "$race"

sed -i -e '/nic->flags & ich && speed/i spin_lock_irq(&nic->cb_lock);' \
	-e '/nic->flags &= ~ich_10h_workaround;/a spin_unlock_irq(&nic->cb_lock);' e100/e100.c
expect "0 1" run ./e100 --profile e100 --format json
report_has ".complete and ($race | not)"
report_has '.coverage[0].entry_points_never_run | all(.function != "e100_watchdog")'
