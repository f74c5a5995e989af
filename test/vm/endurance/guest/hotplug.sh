#!/bin/sh
# Runs the Ethernet workload, and meanwhile takes each CPU but the first down and up in turn.
# shellcheck source=workloads/guest/lib/common.sh
. /lockgap/lib/common.sh

{
	LOCKGAP_DURATION=20 sh /lockgap/ethernet.sh
	echo $? >/run/ethernet-status
} &

count=0
until [ -s /run/ethernet-status ]; do
	cpu=$((count % (LOCKGAP_CPUS - 1) + 1))
	for online in 0 1; do
		echo $online >/sys/devices/system/cpu/cpu$cpu/online || fail "CPU $cpu refuses online=$online"
		usleep 300000
	done
	count=$((count + 1))
done
[ "$(cat /run/ethernet-status)" = 0 ] || fail "the Ethernet workload failed"
[ $count -ge 4 ] || fail "CPUs went down only $count times"
echo "hotplug: took CPUs down $count times"
