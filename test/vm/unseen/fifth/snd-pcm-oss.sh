#!/bin/sh
# Sound is played and recorded through the OSS devices, in part by two writers on one descriptor,
# while the emulation's settings are read and changed.

# shellcheck source=../../../../workloads/guest/lib/common.sh
. /lockgap/lib/common.sh
# shellcheck source=../../../../workloads/guest/lib/jobs.sh
. /lockgap/lib/jobs.sh

keep_copying() {
	while :; do
		dd "$@" bs=512 2>/dev/null && echo >>/run/copies
		usleep 20000
	done
}

share_descriptor() {
	dd if=/dev/zero bs=256 count=16 >&4 &
	dd if=/dev/zero bs=700 count=6 >&4 &
	dd of=/dev/null bs=512 count=8 <&4
	wait
} 4<>/dev/dsp

require_programs amixer
quieten_console
wait_for 20 test -c /dev/dsp || fail "found no /dev/dsp"
card=/proc/asound/card0
: >/run/copies
start keep_copying if=/dev/zero of=/dev/dsp count=32
start keep_copying if=/dev/zero of=/dev/audio count=4
start keep_copying if=/dev/dsp of=/dev/null count=16
start in_turn share_descriptor
start in_turn "cat $card/pcm0?/oss $card/pcm0?/sub[01]/* $card/oss_mixer /proc/asound/oss/*" \
	"echo 'dd 4 1024' >$card/pcm0p/oss" ": </dev/mixer" "amixer -c 0 set Master 50%" \
	"echo erase >$card/pcm0p/oss"
disrupt "echo 'VOLUME \"Synth\" 0' >$card/oss_mixer" "echo 'VOLUME \"Master\" 0' >$card/oss_mixer"
# shellcheck disable=SC2086 # one argument for each job
stop_jobs $jobs
# The emulation holds on to its own module for as long as there is a card.
wait_for 5 rmmod snd_dummy || fail "cannot remove the card"

[ -s /run/copies ] || fail "no sound moved"
echo "snd-pcm-oss: finished $(wc -l </run/copies) streams"
