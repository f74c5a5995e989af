#!/bin/sh
# One serial port is read and written while its settings change. Another is opened and closed, and
# comes and goes.

# shellcheck source=../../../../workloads/guest/lib/common.sh
. /lockgap/lib/common.sh
# shellcheck source=../../../../workloads/guest/lib/jobs.sh
. /lockgap/lib/jobs.sh

use_briefly() {
	stty -F "$1" raw -echo clocal && { echo hello >&4 && timeout 1 dd bs=64 count=2 of=/dev/null <&4; } 4<>"$1"
}

keep_copying() {
	while :; do
		dd "$@" bs=256 count=64 2>/dev/null && echo >>/run/copies
		usleep 20000
	done
}

quieten_console
wait_for 20 test -c /dev/ttyUSB1 || fail "found no second serial port"
port=/dev/ttyUSB0
settings=/sys/bus/usb-serial/devices/ttyUSB0
spare=$(readlink -f /sys/bus/usb-serial/devices/ttyUSB1/..)
driver=$(readlink -f "$spare/driver")
stty -F $port raw -echo clocal 115200
: >/run/copies
start keep_copying if=$port of=/dev/null
start keep_copying if=/dev/zero of=$port
start keep_reading /proc/tty/driver/usbserial $settings/latency_timer $settings/port_number
start in_turn "stty -F $port 9600 crtscts" "echo 4 >$settings/latency_timer" "use_briefly /dev/ttyUSB1" \
	"stty -F $port 115200 -crtscts" "echo 16 >$settings/latency_timer" "stty -a -F $port"
disrupt "echo ${spare##*/} >$driver/unbind; echo ${spare##*/} >$driver/bind" "echo 266 >$settings/event_char"
# shellcheck disable=SC2086 # one argument for each job
stop_jobs $jobs

[ -s /run/copies ] || fail "no data moved"
echo "ftdi_sio: finished $(wc -l </run/copies) copies"
