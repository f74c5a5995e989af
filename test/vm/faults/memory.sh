#!/bin/sh
# The runtime's memory is taken at load and follows memory_mb. The figures are
# the kernel's own. With room enough, what overflows in the other tests gives a complete report.
# shellcheck source=test/vm/faults/common.sh
. "$(dirname "$0")/common.sh"

write_workload <<'END'
# Each area ends in a guard page, which takes no memory.
add_up() {
	awk '/\[lockgap\]/ { sum += $2 - 4096 } END { print sum + 0 }' /proc/vmallocinfo
}
# The file is read in pieces, and skips a line if some other area is freed in between.
measure() {
	until sum=$(add_up) && [ "$sum" = "$(add_up)" ]; do :; done
	echo "memory $1 $sum"
}
measure loaded
ask behave race table tasks behave
measure used
rmmod faulty
on_one_cpu rmmod lockgap
for megabytes in 2 16 128; do
	on_one_cpu insmod /modules/lockgap.ko log=/tmp/log memory_mb=$megabytes
	measure "$megabytes"
	on_one_cpu rmmod lockgap
done
for parameter in memory_mb=1 backoff_ms=10 backoff_ms=60001; do
	insmod /modules/lockgap.ko log=/tmp/log $parameter || echo "refused $parameter"
done
END
run_faulty --kernel "$2"
report_has '.complete and .stats.dropped == 0'
only_the_real_race_is_found
for parameter in memory_mb=1 backoff_ms=10 backoff_ms=60001; do
	contains kept/console.txt "lockgap: $parameter is out of range"
	contains kept/console.txt "refused $parameter"
done

memory() {
	tr -d '\r' <kept/console.txt | sed -n "s/^memory $1 //p"
}
# within NAME LEAST MOST, in bytes
within() {
	bytes=$(memory "$1")
	echo "$1: $bytes bytes"
	if [ "$bytes" -lt "$2" ] || [ "$bytes" -gt "$3" ]; then
		fail "the memory for '$1' is $bytes bytes, and not $2 to $3"
	fi
}
within loaded "$(jq .stats.memory_bytes out)" $((48 << 20))
within used "$(memory loaded)" "$(memory loaded)"
for megabytes in 2 16 128; do
	within $megabytes $((megabytes << 18)) $((megabytes << 20))
done
