#!/bin/sh
# The workload for a DRM display driver: modetest flips pages and moves the cursor, in turn with
# the framebuffer console, while other clients draw, query and probe.

# shellcheck source=../../../../workloads/guest/lib/common.sh
. /lockgap/lib/common.sh
# shellcheck source=../../../../workloads/guest/lib/jobs.sh
. /lockgap/lib/jobs.sh

card=/sys/class/drm/card0

# The frames go to the screen whenever modetest is not the master.
keep_drawing() {
	while :; do
		dd if=/dev/zero of=/dev/fb0 bs=16k count=32 2>/dev/null && echo >>/run/frames
		echo "The quick brown fox jumps over the lazy dog" >/dev/tty1
		usleep 20000
	done
}

# Waits for modetest's report, then lets it run. It stops at the end of its input.
hold_screen() {
	wait_for 10 grep -qs 'setting mode' /run/modetest
	usleep $((500000 + LOCKGAP_DURATION * 100000))
	echo
}

# flip_pages MODE
flip_pages() {
	rm -f /run/modetest
	hold_screen |
		stdbuf -oL modetest -M "$driver" -s "$connector:$1" -v -C >/run/modetest 2>&1
	if grep -q 'setting mode' /run/modetest &&
		! grep -E 'failed to (set mode|page flip)' /run/modetest; then
		sessions=$((sessions + 1))
	fi
}

# The framebuffer console holds a reference to the module.
release_console() {
	for console in /sys/class/vtconsole/*; do
		if grep -q 'frame buffer' "$console/name"; then
			echo 0 >"$console/bind"
		fi
	done
}

require_programs modetest stdbuf
quieten_console
wait_for 20 test -c /dev/fb0 || fail "$LOCKGAP_MODULE made no display"
read -r driver _ </sys/kernel/debug/dri/0/name
set -- $card/card0-*
output=$1
connector=${output##*/card0-}

: >/run/frames
keep_drawing &
jobs=$!
keep_reading "$output"/status "$output"/modes "$output"/enabled "$output"/dpms "$output"/edid &
jobs="$jobs $!"
in_turn "cat /sys/kernel/debug/dri/0/[a-z]*" "echo detect >$output/status" \
	"echo 1 >/sys/class/graphics/fb0/blank" "echo 0 >/sys/class/graphics/fb0/blank" \
	"echo 0,0 >/sys/class/graphics/fb0/pan" &
jobs="$jobs $!"

sessions=0
read_clock
end=$((now + LOCKGAP_DURATION * 1000))
while [ "$now" -lt "$end" ]; do
	for mode in 640x480 800x600; do
		# The first client to open the device becomes its master, so the others start later.
		{
			wait_for 10 grep -qs 'setting mode' /run/modetest
			in_turn "modetest -M $driver -c -p" ": </dev/dri/card0"
		} &
		queries=$!
		flip_pages $mode
		stop_jobs "$queries"
		rm /run/modetest
		usleep $((LOCKGAP_DURATION * 70000))
	done
	read_clock
done
# shellcheck disable=SC2086 # one argument for each job
stop_jobs $jobs
release_console

frames=$(wc -l </run/frames)
[ "$sessions" -gt 0 ] || fail "modetest flipped no pages"
[ "$frames" -gt 0 ] || fail "nothing was drawn on /dev/fb0"
echo "display: drew $frames frames, and flipped pages in $sessions runs of modetest"
