#!/bin/sh
# shellcheck source-path=SCRIPTDIR
# Runs in the guest, and prints what one unit of work costs: a 128-byte TCP segment, or for a sound
# card a second of playback. Under -icount shift=0 a nanosecond is one instruction.

# shellcheck source=../guest/lib/common.sh
. /lockgap/lib/common.sh

# Sets $elapsed and $busy, in nanoseconds since boot, and $cpus.
read_times() {
	awk '/^now at/ { now = $3 } /^cpu:/ { cpus++ } /(idle|iowait)_sleeptime/ { idle += $3 }
		END { printf "%.0f %.0f %d\n", now, now * cpus - idle, cpus }' /proc/timer_list >/run/times
	read -r elapsed busy cpus </run/times
}

if [ -d /proc/asound ]; then
	# shellcheck source=../guest/lib/sound.sh
	. /lockgap/lib/sound.sh
	substream=$(list_substreams p | head -n 1)
	few=1 many=5
	work() { play "$substream" "$(($1 * 1000))"; }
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
	few=2000 many=22000
	work() { exercise-stream "$peer_namespace" "$peer_address" "$1"; }
	count_packets() {
		packets=$(awk '/^Tcp: [0-9]/ { print $11 + $12 }' /proc/net/snmp)
	}
fi

# Sets $took, $cost and $moved for that many units.
measure() {
	count_packets
	read_times
	took=$elapsed cost=$busy moved=$packets
	work "$1" >/dev/null || fail "the work failed"
	read_times
	count_packets
	took=$((elapsed - took)) cost=$((busy - cost)) moved=$((packets - moved))
}

# The first run warms up. The second has the same start-up costs as the third, so they cancel.
measure $many
measure $few
few_took=$took few_cost=$cost few_moved=$moved
measure $many
echo "measured: {\"units\": $((many - few)), \"elapsed\": $((took - few_took))," \
	"\"busy\": $((cost - few_cost)), \"packets\": $((moved - few_moved)), \"cpus\": $cpus}"
