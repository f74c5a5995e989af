#!/bin/sh
# cpus.sh LOCKGAP COUNT: on that many CPUs the race is found, within the default memory.
# shellcheck source=test/vm/endurance/common.sh
. "$(dirname "$0")/common.sh"

cat >workload.sh <<'END'
LOCKGAP_DURATION=20 sh /lockgap/ethernet.sh || exit
echo "ran on $(nproc) CPUs"
grep memory_bytes /sys/kernel/debug/lockgap/counters
END
endures 1 e100 --cpus "$2" --workload workload.sh --duration 300
guest_said "ran on $2 CPUs"
found_e100_race
memory=$(guest_said memory_bytes | tr -cd 0-9)
echo "the runtime took $memory bytes"
[ "$memory" -le $((64 << 20)) ] || fail "that is over 64 MB"
