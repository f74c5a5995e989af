#!/bin/sh
# Runs in the guest, and makes the core call each twin's callbacks.
stop=/tmp/stop
driver=/sys/bus/platform/drivers/twin_board

# repeat PAUSE FUNCTION
repeat() {
	while [ ! -e $stop ]; do
		"$2"
		sleep "$1"
	done
}

# The files come and go, and the shell's own read saves starting a program.
read_files() {
	for file in /proc/net/dev /sys/class/net/twin0/statistics/tx_errors /proc/twin /dev/twin \
		/sys/devices/platform/twin_board/state; do
		{ read -r _ <$file; } 2>/dev/null
	done
}

reconfigure() {
	for interface in twin0 twin2; do
		echo 1400 >/sys/class/net/$interface/mtu
		echo 1500 >/sys/class/net/$interface/mtu
		ethtool $interface >/dev/null
	done
	echo twin_board >$driver/unbind
	echo twin_board >$driver/bind
	ip link set wlan0 up
	ip link set wlan0 down
}

play() {
	aplay -q -D hw:0 -t raw -f U8 -r 8000 -d 1 /dev/zero
}

set_control() {
	amixer -q -c 0 cset numid=1 toggle
}

# Two at once. Other twins keep removing devices, which orders any reads that lie far apart.
get_control() {
	amixer -q -c 0 cget numid=1 &
	amixer -q -c 0 cget numid=1
	wait
}

ip link set twin0 up
ip link set twin1 up
ip link set twin2 up
repeat 0.2 read_files &
repeat 1 reconfigure &
repeat 0.5 play &
repeat 1 set_control &
repeat 1 get_control &
sleep "$LOCKGAP_DURATION"
: >$stop
wait
