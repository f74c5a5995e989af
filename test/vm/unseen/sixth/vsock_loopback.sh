#!/bin/sh
# One long stream and many short ones cross virtual sockets, and some connections are refused.

# shellcheck source=../../../../workloads/guest/lib/common.sh
. /lockgap/lib/common.sh
# shellcheck source=../../../../workloads/guest/lib/jobs.sh
. /lockgap/lib/jobs.sh

# Context 1 is this machine.
keep_connecting() {
	while :; do
		head -c "$2" /dev/zero | socat -b 512 - "VSOCK-CONNECT:1:$1" 2>/dev/null | wc -c >>/run/echoed
		usleep 20000
	done
}

require_programs socat
quieten_console
: >/run/echoed
start socat VSOCK-LISTEN:5000,fork PIPE
start socat VSOCK-LISTEN:5001,fork PIPE
start keep_connecting 5000 2000000
start keep_connecting 5001 2000
start keep_connecting 5001 100
start in_turn "socat /dev/null VSOCK-CONNECT:1:5002" "cat /proc/net/protocols"
disrupt "timeout 1 socat VSOCK-LISTEN:5002,fork PIPE 2>&1"
# shellcheck disable=SC2086 # one argument for each job
stop_jobs $jobs
# A closed socket may hold its transport for 8 s more.
wait_for 20 grep -qx 0 /sys/module/vsock_loopback/refcnt

grep -q '^[1-9]' /run/echoed || fail "nothing was echoed"
echo "vsock: finished $(grep -c '^[1-9]' /run/echoed) connections"
