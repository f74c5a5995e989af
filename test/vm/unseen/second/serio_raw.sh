#!/bin/sh
# Two writers poll the PS/2 mouse and two readers take its answers, while the device is opened and
# closed and the keyboard's port changes drivers.

# shellcheck source=../../../../workloads/guest/lib/common.sh
. /lockgap/lib/common.sh
# shellcheck source=../../../../workloads/guest/lib/jobs.sh
. /lockgap/lib/jobs.sh

keyboard=/sys/bus/serio/devices/serio0
mouse=/sys/bus/serio/devices/serio1

# keep_asking COMMAND-BYTE
keep_asking() {
	while :; do
		printf %b "$1"
		usleep 5000
	done >"$device"
}

# Sends the echo command.
use_keyboard() {
	for node in /dev/serio_raw*; do
		[ "$node" = "$device" ] || printf '\356' >"$node"
	done
}

quieten_console
wait_for 20 test -e $mouse/drvctl || fail "found no PS/2 mouse port"
printf serio_raw >$mouse/drvctl
set -- /dev/serio_raw*
device=$1
[ -c "$device" ] || fail "serio_raw did not take the mouse port"

: >/run/answers
dd "if=$device" bs=16 >>/run/answers &
jobs=$!
dd "if=$device" bs=1 >>/run/answers &
jobs="$jobs $!"
# Read data, and status request.
keep_asking '\0353' &
jobs="$jobs $!"
keep_asking '\0351' &
jobs="$jobs $!"
keep_reading $mouse/description $mouse/bind_mode $mouse/modalias $mouse/id/* &
jobs="$jobs $!"
in_turn ": <$device" "read -r -t 1 -n 1 _ <$device" use_keyboard &
jobs="$jobs $!"
disrupt \
	"printf serio_raw >$keyboard/drvctl" \
	"printf reconnect >$mouse/drvctl" \
	"printf reconnect >$keyboard/drvctl" \
	"printf none >$keyboard/drvctl"
# shellcheck disable=SC2086 # one argument for each job
stop_jobs $jobs

[ -s /run/answers ] || fail "the mouse did not answer"
echo "serio_raw: read $(wc -c </run/answers) bytes"
