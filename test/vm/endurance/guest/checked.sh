#!/bin/sh
# Uses the driver, unloads it and the runtime, and asks the kernel's checkers what they saw.
# shellcheck source=workloads/guest/lib/common.sh
. /lockgap/lib/common.sh

if [ -e /sys/class/net/eth0 ]; then
	LOCKGAP_DURATION=20 sh /lockgap/ethernet.sh || exit
fi
cat /sys/kernel/debug/lockgap/counters >/dev/null
rmmod "$LOCKGAP_MODULE" lockgap || fail "cannot unload"

# kmemleak lists an object once it is 5 s old and has stayed the same for two scans.
sleep 5
for _ in 1 2; do
	echo scan >/sys/kernel/debug/kmemleak || fail "kmemleak does not scan"
done
cat /sys/kernel/debug/kmemleak >/run/leaks || fail "kmemleak does not answer"
head -n 100 /run/leaks
echo "kmemleak found $(grep -c '^unreferenced object' /run/leaks) leaks"

# lockdep turns itself off at its first complaint, and also when it runs out of room.
if grep -q '^ debug_locks: *1' /proc/lockdep_stats; then
	echo "lockdep is still on"
fi
