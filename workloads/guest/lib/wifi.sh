# shellcheck shell=sh
# An access point and its station, and what else radios can do. Needs common.sh and network.sh.
# shellcheck disable=SC2034,SC2154 # it shares its variables with those and with its caller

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

use_wifi_tools() {
	in_turn \
		"iw dev $local_interface link" \
		"in_peer iw dev $peer_interface station dump" \
		"iw dev $local_interface set bitrates ht-mcs-2.4 4 5 6 7" \
		"iw list" \
		"iw dev $local_interface cqm rssi -40 2" \
		"iw dev $local_interface set bitrates"
}

# Sets $local_interface, $peer_interface and $spare_interfaces, and joins the first to the second.
connect_wifi_pair() {
	require_programs iw hostapd
	set --
	for interface in /sys/class/net/*; do
		[ -e "$interface/phy80211" ] && set -- "$@" "${interface##*/}"
	done
	[ $# -ge 2 ] || fail "$LOCKGAP_MODULE made $# wireless interfaces; the workload needs two or more"
	local_interface=$1
	peer_interface=$2
	shift 2
	spare_interfaces=$*

	create_peer_namespace
	read -r peer_radio <"/sys/class/net/$peer_interface/phy80211/name"
	iw phy "$peer_radio" set netns name peer || fail "cannot move $peer_radio to a namespace"
	address_interfaces
	start_access_point
	wait_for "$patience" join_access_point ||
		fail "$local_interface cannot join the access point: $(tail -n 3 /run/hostapd.log)"
}
