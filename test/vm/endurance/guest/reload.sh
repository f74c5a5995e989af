#!/bin/sh
# Sends a stream, unloads the driver and loads it again, 100 times.
# shellcheck source=workloads/guest/lib/common.sh
. /lockgap/lib/common.sh
# shellcheck source=workloads/guest/lib/network.sh
. /lockgap/lib/network.sh

counter() {
	sed -n "s/^$1 //p" /sys/kernel/debug/lockgap/counters
}

quieten_console
memory=$(counter memory_bytes)
for cycle in $(seq 100); do
	connect_ethernet_pair
	checked=$(counter accesses_checked)
	exercise-stream "$peer_namespace" "$peer_address" 200 || fail "no stream in cycle $cycle"
	[ "$(counter accesses_checked)" -gt "$checked" ] || fail "cycle $cycle went unwatched"
	rmmod "$LOCKGAP_MODULE" || fail "cannot unload in cycle $cycle"
	umount /run/netns-sysfs/peer "$peer_namespace"
	insmod "/modules/$LOCKGAP_MODULE.ko" || fail "cannot load after cycle $cycle"
	[ "$cycle" != 10 ] || early=$(counter distinct_accesses)
done

[ "$(counter memory_bytes)" = "$memory" ] || fail "the runtime's memory grew"
late=$(counter distinct_accesses)
[ "$late" -le $((early * 2)) ] || fail "$early distinct accesses after 10 cycles grew to $late"
echo "finished $cycle cycles; $early distinct accesses after 10, and $late at the end"
