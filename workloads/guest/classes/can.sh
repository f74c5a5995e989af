# shellcheck shell=sh
# CAN interfaces, with can-utils.
# shellcheck disable=SC2016 # for on_each

# A virtual interface takes no bit rate.
start_can() {
	ip link set "$1" type can bitrate 1000000 restart-ms 100 || ip link set "$1" type can bitrate 1000000
	ip link set "$1" up
} 2>/dev/null

can_prepare() {
	use_network_library
	for name in $(names can); do
		start_can "$name"
	done
}

can_work() {
	candump -s 2 any,0:0,#FFFFFFFF &
	for _ in 1 2; do
		on_each can 'cangen $name -g 1 -p 10 -n 200 || start_can $name' 'cangen $name -g 1 -p 10 -n 20 -m' &
	done
	on_each can 'ip -details -statistics link show $name' 'ethtool $name' 'ethtool --show-time-stamping $name' \
		'cat /proc/net/can/*' 'cansend $name 123#R'
}

can_reset() {
	for name in $(names can); do
		ip link set "$name" down
		ip link set "$name" mtu 16
		ip link set "$name" type can berr-reporting on
		start_can "$name"
	done
}

can_check() {
	frames=$(for folder in $(folders can); do cat "$folder/statistics/tx_packets"; done | sort -n | tail -n 1)
	[ "${frames:-0}" -gt 0 ] || fail "no CAN frame was sent"
	echo "can: sent $frames frames"
}
