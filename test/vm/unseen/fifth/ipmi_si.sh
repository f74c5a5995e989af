#!/bin/sh
# Several clients send commands to two management controllers, while their state is read.

# shellcheck source=../../../../workloads/guest/lib/common.sh
. /lockgap/lib/common.sh
# shellcheck source=../../../../workloads/guest/lib/jobs.sh
. /lockgap/lib/jobs.sh

# keep_asking DEVICE: many commands for each start of ipmitool, which is slow under emulation.
keep_asking() {
	while :; do
		ipmitool -d "$1" exec /run/commands >/dev/null 2>&1 && echo >>/run/answers
		usleep 20000
	done
}

require_programs ipmitool
quieten_console
wait_for 20 test -c /dev/ipmi1 || fail "found no second IPMI interface"
for _ in 1 2 3 4 5; do
	printf '%s\n' "raw 6 1" "chassis status" "sel info" "mc watchdog get"
done >/run/commands
: >/run/answers
start keep_asking 0
start keep_asking 0
start keep_asking 1
start keep_reading /sys/class/ipmi/ipmi[01]/device/* /sys/class/ipmi/ipmi[01]/device/bmc/*
disrupt "ipmitool event 1 2>&1" "ipmitool -d 1 -m 0x22 raw 6 1 2>&1" "ipmitool sel clear 2>&1"
wait_for 15 test -s /run/answers
# shellcheck disable=SC2086 # one argument for each job
stop_jobs $jobs

[ -s /run/answers ] || fail "no controller answered"
echo "ipmi_si: finished $(wc -l </run/answers) rounds of commands"
