#!/bin/sh
# shellcheck source-path=SCRIPTDIR
# The workload for any Ethernet driver: a TCP stream between two of its interfaces, while every
# control path of both is in use.

# shellcheck source=lib/common.sh
. /lockgap/lib/common.sh
# shellcheck source=lib/network.sh
. /lockgap/lib/network.sh

# Only what leaves the link up and rtnl free; the exerciser times everything else.
use_tools() {
	in_turn \
		"ethtool $local_interface" \
		"ip -details -statistics -statistics link show" \
		"in_peer ethtool --statistics $peer_interface" \
		"ping -c 1 -W 1 -s 4000 $peer_address" \
		"ethtool --show-features $local_interface" \
		"in_peer ethtool --show-ring $peer_interface" \
		"ping6 -c 1 -W 1 -I $local_interface ff02::1" \
		"ethtool --include-statistics --show-pause $local_interface" \
		"in_peer ethtool --show-coalesce $peer_interface" \
		"ethtool --statistics $local_interface --all-groups" \
		"cat /proc/net/dev_mcast /proc/net/softnet_stat /proc/interrupts"
}

require_programs ethtool
quieten_console
connect_ethernet_pair
start_background_stream

# Nothing stops the first stream until the first disruption.
renew_stream=true
use_tools &
tools_job=$!
mkfifo /run/exerciser
exercise-ethernet "$((LOCKGAP_DURATION * 1000))" "$local_interface" "peer/$peer_interface" \
	>/run/exerciser &
exerciser_job=$!
while read -r event; do
	case $event in
	steady) $renew_stream ;;
	disrupting) renew_stream=restart_background_stream ;;
	*) activity=$event ;;
	esac
done </run/exerciser
rm /run/exerciser
stop_background_stream
stop_jobs "$tools_job"
wait "$exerciser_job" || fail "the exerciser failed"

measure_traffic
echo "ethernet: moved $traffic; $activity"
