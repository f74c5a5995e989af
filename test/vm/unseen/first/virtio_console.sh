#!/bin/sh
# Two virtio ports are read and written at once and the console is written, while a third port is
# opened and closed and a second device comes and goes.

# shellcheck source=../../../../workloads/guest/lib/common.sh
. /lockgap/lib/common.sh
# shellcheck source=../../../../workloads/guest/lib/jobs.sh
. /lockgap/lib/jobs.sh

debug=/sys/kernel/debug/virtio-ports

# find_port NAME: sets $port to its name in /dev.
find_port() {
	port=$(grep -lsx "$1" /sys/class/virtio-ports/*/name) || return 1
	port=${port%/name}
	port=${port##*/}
}

# A port can be open only once, so its reader and its writer share a descriptor.
stream() {
	dd bs=512 of=/dev/null <&4 &
	dd bs=512 if=/dev/zero >&4 &
	wait
} 4<>"/dev/$1" 2>/dev/null

keep_printing() {
	while :; do
		echo "The quick brown fox jumps over the lazy dog"
		usleep 5000
	done >/dev/hvc0
}

use_briefly() {
	{ echo hello >&4 && dd bs=512 count=4 of=/dev/null <&4; } 4<>"/dev/$1"
}

rebind() {
	echo "$1" >/sys/bus/virtio/drivers/virtio_console/unbind
	echo "$1" >/sys/bus/virtio/drivers/virtio_console/bind
}

quieten_console
ports=
for name in stream0 stream1 brief spare; do
	wait_for 20 find_port $name || fail "found no port named $name"
	ports="$ports $port"
done
# shellcheck disable=SC2086 # one argument for each port
set -- $ports
spare_device=$(readlink -f "/sys/class/virtio-ports/$4/device")

stream "$1" &
jobs=$!
stream "$2" &
jobs="$jobs $!"
keep_printing &
jobs="$jobs $!"
keep_reading $debug/* /sys/class/virtio-ports/*/name &
jobs="$jobs $!"
in_turn "use_briefly $3" "stty -F /dev/hvc0 rows 30 cols 100" ": </dev/$1" "use_briefly $3" \
	"echo hello >/dev/hvc0" "stty -F /dev/hvc0 rows 24 cols 80" &
jobs="$jobs $!"
disrupt "find_port spare && use_briefly \$port 2>&1" "rebind ${spare_device##*/}"
# shellcheck disable=SC2086 # one argument for each job
stop_jobs $jobs

sent=$(awk '/^bytes_sent/ { sum += $2 } END { print sum + 0 }' "$debug/$1" "$debug/$2")
received=$(awk '/^bytes_received/ { sum += $2 } END { print sum + 0 }' "$debug/$1" "$debug/$2")
[ "$sent" -gt 0 ] || fail "nothing was sent"
[ "$received" -gt 0 ] || fail "nothing was received"
echo "virtio_console: sent $sent and received $received bytes"
