#!/bin/sh
# The workload for psmouse: its settings are read and changed while the port reconnects.

# shellcheck source=../../../../workloads/guest/lib/common.sh
. /lockgap/lib/common.sh
# shellcheck source=../../../../workloads/guest/lib/jobs.sh
. /lockgap/lib/jobs.sh

mouse=/sys/bus/serio/devices/serio1

quieten_console
wait_for 20 test -e $mouse/rate || fail "psmouse found no mouse"
start keep_reading $mouse/rate $mouse/resolution $mouse/protocol $mouse/resetafter $mouse/resync_time
start in_turn "echo 40 >$mouse/rate" "echo 100 >$mouse/resolution" "echo 3 >$mouse/resetafter" \
	"echo 100 >$mouse/rate" "echo 200 >$mouse/resolution" "echo 5 >$mouse/resetafter"
start in_turn "cat /proc/bus/input/devices" "usleep 50000 </dev/input/mice"
disrupt "printf reconnect >$mouse/drvctl" "echo bare >$mouse/protocol" "echo exps >$mouse/protocol"
# shellcheck disable=SC2086 # one argument for each job
stop_jobs $jobs
wait_for 10 test -e $mouse/rate || fail "the mouse is gone"
