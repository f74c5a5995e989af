#!/bin/sh
# Trouble in the guest is shown and makes the report incomplete. The log is still analysed.
# shellcheck source=test/cli/common.sh
. "$(dirname "$0")/common.sh"

printf 'sleep 3\necho c >/proc/sysrq-trigger\n' >panic.sh
expect 1 run "$(module counter)" --workload panic.sh --format json
contains err "Kernel panic"
report_has '.complete == false and any(.findings[]; .variable == "tally.count")'

expect 3 run "$(module troubled)" --module-param trouble=oops --duration 1
contains err "NULL pointer dereference"
contains err "[troubled]"

expect 3 run "$(module troubled)" --module-param trouble=warn --duration 1 --format json
contains err "the guest kernel warned"
report_has '.crashes | length == 1 and (.[0] | .kind == "warning" and .reproducer == null and
	(.title | test("^WARNING at .*troubled.c")) and (.trace | contains("Call Trace:")))'

expect 3 run "$(module troubled)" --module-param trouble=dump --duration 1 --format json
report_has '[.crashes[].kind] == ["stack-dump"] and (.crashes[0].trace | contains("[troubled]"))'
report_has 'any(.incomplete_because[]; contains("printed a stack dump in"))'
mv out dumped.json
for format in text html mail sarif; do
	expect 3 report dumped.json --format $format
	contains out "do_one_initcall"
done

printf 'dmesg -n 1\nrmmod troubled\ninsmod /modules/troubled.ko trouble=warn\n' >silent.sh
expect 3 run "$(module troubled)" --workload silent.sh
contains out "warned while its console was silenced"

# The driver is at work by itself, so only the workload's own state shows that it got nowhere.
printf 'mkfifo pipe\ncat pipe\necho the second step\n' >blocked.sh
expect 1 run "$(module counter)" --workload blocked.sh --duration 1 --format json
report_has '.incomplete_because | length == 1 and (.[0] | test("workload was blocked in .cat pipe."))'

printf 'echo the device is not there\nexit 5\n' >fails.sh
expect 3 run "$(module troubled)" --workload fails.sh
contains err "failed with status 5"
contains err "the device is not there"
