#!/bin/sh
# shellcheck source-path=SCRIPTDIR
# Runs in the guest, and repeats one unit of work: a 128-byte TCP segment, a direct read of 4 KB, or
# a second of playback. It marks four points for scripts/benchmarks/lib/count_instructions.cpp.

# shellcheck source=../guest/lib/common.sh
. /lockgap/lib/common.sh

# A hot site is checked in bursts, which in the end come every 2.56 s. On a single CPU's clock of
# 1 GHz the long stretch lasts one such period. On the real clock it lasts several, so that one
# burst more or less hardly counts. KCSAN has no period, and makes the work many times as long.
few=2000 many=132000
[ ! -e /sys/kernel/debug/kcsan ] || many=22000

if [ -d /proc/asound ]; then
	# shellcheck source=../guest/lib/sound.sh
	. /lockgap/lib/sound.sh
	substream=$(list_substreams p | head -n 1)
	few=1 many=11
	work() { play "$substream" "$(($1 * 1000))"; }
	count_packets() { packets=0; }
elif [ -d /sys/class/nvme ]; then
	wait_for "$patience" test -b /dev/nvme0n1 || fail "found no disk"
	work() { dd if=/dev/nvme0n1 of=/dev/null bs=4k "count=$1" iflag=direct status=none; }
	count_packets() { packets=0; }
else
	# shellcheck source=../guest/lib/network.sh
	. /lockgap/lib/network.sh
	quieten_console
	connect_ethernet_pair
	# With these off, each write is one packet all the way.
	for offload in tso gso gro; do
		ethtool -K "$local_interface" $offload off
		in_peer ethtool -K "$peer_interface" $offload off
	done >/dev/null 2>&1
	work() { exercise-stream "$peer_namespace" "$peer_address" "$1"; }
	count_packets() {
		packets=$(awk '/^Tcp: [0-9]/ { print $11 + $12 }' /proc/net/snmp)
	}
fi

# Sets $packets, $accesses and $now.
read_counts() {
	count_packets
	accesses=$(sed -n 's/^accesses //p' /sys/kernel/debug/lockgap/counters 2>/dev/null)
	read_clock
}

# Sets $took, $moved and $accessed for that many units.
measure() {
	read_counts
	took=$now moved=$packets accessed=$accesses
	exercise-mark
	work "$1" >/dev/null || fail "the work failed"
	exercise-mark
	read_counts
	took=$((now - took)) moved=$((packets - moved)) accessed=$((accesses - accessed))
}

# The first run warms up. The second has the same start-up costs as the third, so they cancel.
work $((many / 2)) >/dev/null
measure $few
few_took=$took few_moved=$moved few_accessed=$accessed
measure $many
echo "measured: {\"units\": $((many - few)), \"elapsed_ms\": $((took - few_took))," \
	"\"packets\": $((moved - few_moved)), \"accesses\": $((accessed - few_accessed))}"

# Where each function of lockgap and the driver begins, and where other code may. Modules that
# were built outside the kernel's tree carry the taint O.
{
	awk '{ print substr($6, 3), "other", "[" $1 "]" }' /proc/modules
	awk '/\(.*O.*\)$/ { print $1 }' /proc/modules | while read -r module; do
		grep -F "[$module]" /proc/kallsyms |
			awk '/^ffff/ { print $1, $2 ~ /[tT]/ ? substr($4, 2, length($4) - 2) : "other", $3 }'
	done
} | sed 's/^/code: /'
