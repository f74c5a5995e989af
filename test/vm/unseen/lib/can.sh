#!/bin/sh
# Two CAN adapters on one bus send to each other, while they are queried, and one goes down and up.

# shellcheck source=../../../../workloads/guest/lib/common.sh
. /lockgap/lib/common.sh
# shellcheck source=../../../../workloads/guest/lib/jobs.sh
. /lockgap/lib/jobs.sh

keep_sending() {
	while :; do
		cangen "$1" -g 1 -p 10 -n 500 2>/dev/null || usleep 100000
	done
}

require_programs ip cangen candump
find_program ip
ip=$program
quieten_console
wait_for 20 test -e /sys/class/net/can1 || fail "found no second CAN interface"
for interface in can0 can1; do
	"$ip" link set $interface up type can bitrate 1000000 restart-ms 100 || fail "cannot start $interface"
	start keep_sending $interface
done
start candump -s 2 any,0:0,#FFFFFFFF
start keep_reading /proc/net/dev /sys/class/net/can[01]/statistics/?x_packets /sys/class/net/can[01]/carrier
start in_turn "$ip -details -statistics link show" "$ip link set can0 txqueuelen 20" \
	"$ip link set can0 txqueuelen 10"
disrupt "$ip link set can1 down; $ip link set can1 up type can bitrate 500000 berr-reporting on" \
	"$ip link set can1 down; $ip link set can1 up type can bitrate 1000000 berr-reporting off"
# shellcheck disable=SC2086 # one argument for each job
stop_jobs $jobs

read -r frames </sys/class/net/can0/statistics/rx_packets
[ "$frames" -gt 0 ] || fail "no frame arrived"
echo "can: received $frames frames"
