#!/bin/sh
# Data crosses a USB serial link in both directions, between a gadget and its host, while the line's
# settings change and the gadget is pulled and plugged in again.

# shellcheck source=../../../../workloads/guest/lib/common.sh
. /lockgap/lib/common.sh
# shellcheck source=../../../../workloads/guest/lib/jobs.sh
. /lockgap/lib/jobs.sh

# keep_copying PORT DD-OPTION...
keep_copying() {
	port=$1
	shift
	while :; do
		[ -c "$port" ] && set_line "$port" raw -echo clocal && dd "$@" bs=256 count=256 && echo >>/run/copies
		usleep 20000
	done 2>/dev/null
}

# stty waits for the output to drain, which a busy line never does.
set_line() {
	timeout 1 stty -F "$@"
} 2>/dev/null

quieten_console
# The gadget fails to bind if its function is the driver under test, which is loaded after it.
[ -e /sys/bus/gadget/devices/gadget.0/driver ] || echo gadget.0 >/sys/bus/gadget/drivers/g_serial/bind
wait_for 20 test -c /dev/ttyACM0 || fail "found no USB modem"
: >/run/copies
for port in /dev/ttyACM0 /dev/ttyGS0; do
	start keep_copying $port if=$port of=/dev/null
	start keep_copying $port if=/dev/zero of=$port
done
start in_turn "set_line /dev/ttyACM0 9600" "stty -a -F /dev/ttyGS0" "cat /sys/class/tty/ttyACM0/device/*" \
	"set_line /dev/ttyACM0 115200" "cat /proc/tty/drivers"
plug=/sys/class/udc/dummy_udc.0/soft_connect
disrupt "set_line /dev/ttyACM0 hupcl" "echo disconnect >$plug; echo connect >$plug"
# shellcheck disable=SC2086 # one argument for each job
stop_jobs $jobs
wait_for 10 rmmod g_serial || fail "cannot remove the gadget"

[ -s /run/copies ] || fail "no data moved"
echo "serial gadget: finished $(wc -l </run/copies) copies"
