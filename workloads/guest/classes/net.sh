# shellcheck shell=sh
# Network interfaces. Two that can reach each other get the Ethernet workload.

ethernet_pair=

net_prepare() {
	set --
	for interface in $(folders net); do
		# Real devices are on one hub. Those of a driver without hardware may lead anywhere.
		[ ! -e "$interface/device" ] || set -- "$@" "${interface##*/}"
	done
	[ ! -e /sys/class/net/local0 ] || set -- local0 peer0
	[ $# -ge 2 ] || return 0
	ethernet_pair="$1 $2"
	printf '/sys/class/net/%s\n' "$1" "$2" >/run/reserved
}

net_steady() {
	[ -z "$ethernet_pair" ] || ETHERNET_PAIR=$ethernet_pair sh /lockgap/ethernet.sh
}

net_busy() {
	in_turn "ping -q -i 0.01 -s 2000 -w 1 192.0.2.2"
}

# A virtual interface may hold its module.
net_leave() {
	use_network_library
	for name in $(names net); do
		ip link delete "$name"
	done 2>/dev/null
}

wifi_steady() {
	[ "$(names wifi | wc -l)" -lt 2 ] || sh /lockgap/wifi.sh
}

wifi_busy() {
	# shellcheck disable=SC2016 # for on_each
	on_each wifi 'ifconfig $name up' 'iw dev $name scan trigger' 'iw dev $name survey dump'
}
