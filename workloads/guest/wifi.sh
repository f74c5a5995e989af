#!/bin/sh
# shellcheck source-path=SCRIPTDIR
# The workload for any Wi-Fi driver with two radios or more. One is an access point and one its
# station, with a TCP stream between them; the others go through every other role. All scan.

# shellcheck source=lib/common.sh
. /lockgap/lib/common.sh
# shellcheck source=lib/network.sh
. /lockgap/lib/network.sh

network_name=lockgap
channel=1
megahertz=2412

start_access_point() {
	cat >/run/hostapd.conf <<-END
		interface=$peer_interface
		ssid=$network_name
		hw_mode=g
		channel=$channel
		beacon_int=20
		ieee80211n=1
		wmm_enabled=1
	END
	in_peer hostapd /run/hostapd.conf >/run/hostapd.log 2>&1 &
	access_point_job=$!
}

join_access_point() {
	links_are_up && return 0
	iw dev "$local_interface" connect "$network_name" "$megahertz" 2>/dev/null
	usleep 200000
	links_are_up
}

# Rejoins after any loss of the link, and leaves on purpose every few seconds.
keep_rejoining() {
	while :; do
		for _ in 1 2 3 4 5; do
			sleep 1
			join_access_point
		done
		iw dev "$local_interface" disconnect
		join_access_point
	done
}

# take_role INTERFACE TYPE [IW-COMMAND...]
take_role() {
	interface=$1
	ip link set "$interface" down
	iw dev "$interface" set type "$2"
	ip link set "$interface" up
	shift 2
	[ $# -eq 0 ] || iw dev "$interface" "$@"
	usleep 700000
}

cycle_roles() {
	in_turn \
		"take_role $1 managed" \
		"take_role $1 ibss ibss join $network_name-adhoc $megahertz fixed-freq 02:00:00:00:ad:0c" \
		"take_role $1 monitor set channel $channel" \
		"take_role $1 mp mesh join $network_name-mesh freq $megahertz beacon-interval 20" \
		"take_role $1 managed connect $network_name $megahertz"
}

use_tools() {
	in_turn \
		"iw dev $local_interface link" \
		"in_peer iw dev $peer_interface station dump" \
		"iw dev $local_interface set bitrates ht-mcs-2.4 4 5 6 7" \
		"iw list" \
		"iw dev $local_interface cqm rssi -40 2" \
		"iw dev $local_interface set bitrates"
}

require_programs iw hostapd
quieten_console

set --
for interface in /sys/class/net/*; do
	[ -e "$interface/phy80211" ] && set -- "$@" "${interface##*/}"
done
[ $# -ge 2 ] || fail "$LOCKGAP_MODULE made $# wireless interfaces; the workload needs two or more"
local_interface=$1
peer_interface=$2
shift 2

create_peer_namespace
read -r peer_radio <"/sys/class/net/$peer_interface/phy80211/name"
iw phy "$peer_radio" set netns name peer || fail "cannot move $peer_radio to a namespace"
address_interfaces
start_access_point
wait_for "$patience" join_access_point ||
	fail "$local_interface cannot join the access point: $(tail -n 3 /run/hostapd.log)"

start_background_stream
keep_rejoining >/dev/null 2>&1 &
jobs=$!
use_tools &
jobs="$jobs $!"
for spare_interface; do
	cycle_roles "$spare_interface" &
	jobs="$jobs $!"
done

activity=$(exercise-wifi "$((LOCKGAP_DURATION * 1000))" "$local_interface" "peer/$peer_interface" "$@")
status=$?
stop_background_stream
# shellcheck disable=SC2086 # one argument for each job
stop_jobs $jobs "$access_point_job"
[ "$status" -eq 0 ] || fail "the exerciser failed"

measure_traffic
echo "wifi: moved $traffic; $activity"
