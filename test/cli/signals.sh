#!/bin/sh
# However lockgap is ended, its QEMU ends too.
# shellcheck source=test/cli/common.sh
. "$(dirname "$0")/common.sh"

# within SECONDS COMMAND...
within() {
	tries=$(($1 * 10))
	shift
	until "$@"; do
		tries=$((tries - 1))
		[ $tries -gt 0 ] || return 1
		sleep 0.1
	done
}

find_qemu() {
	qemu=$(pgrep -P "$runner" qemu-system)
}

# A zombie is dead, though nothing may be there to reap it.
is_gone() {
	! ps -o stat= -p "$1" | grep -qv Z
}

export TMPDIR="$scratch/tmp"
mkdir "$TMPDIR"
for ending in INT:130 TERM:143 KILL:137; do
	signal=${ending%:*}
	"$lockgap" run "$(module counter)" --duration 600 -o kept >out 2>err &
	runner=$!
	if ! within 600 find_qemu; then
		kill "$runner"
		fail "QEMU never started"
	fi
	kill -s "$signal" "$runner"
	if ! within 5 is_gone "$qemu"; then
		kill -s KILL "$qemu"
		fail "QEMU outlived SIG$signal"
	fi
	status=0
	wait "$runner" || status=$?
	[ "$status" -eq "${ending#*:}" ] || fail "exit status $status after SIG$signal"
	[ "$signal" = KILL ] || [ -z "$(ls "$TMPDIR")" ] || fail "SIG$signal left temporary files"
done
