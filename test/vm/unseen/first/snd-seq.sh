#!/bin/sh
# Two players with queues of their own and a raw MIDI writer send notes through the sequencer,
# while clients, subscriptions and queues come and go.

# shellcheck source=../../../../workloads/guest/lib/common.sh
. /lockgap/lib/common.sh
# shellcheck source=../../../../workloads/guest/lib/jobs.sh
. /lockgap/lib/jobs.sh

# The ports of snd-seq-dummy, and of the first two devices of snd-virmidi.
through=14:0
raw_in=16:0
raw_out=17:0

# write_song FILE TICKS: 128 notes, each starting and ending after that many ticks of 5 ms.
write_song() {
	{
		printf 'MThd\0\0\0\6\0\0\0\1\0\144MTrk\0\0\4\4'
		for _ in $(seq 128); do
			printf '%b\220\074\100%b\200\074\100' "\\0$2" "\\0$2"
		done
		printf '\0\377\057\0'
	} >"$1"
}

keep_playing() {
	while :; do
		aplaymidi --delay=0 --port="$1" "$2" || usleep 100000
	done
}

keep_writing_raw() {
	while :; do
		printf '\220\100\100\200\100\100\360\175\1\2\3\367'
		usleep 10000
	done >/dev/snd/midiC0D0
}

require_programs aplaymidi arecordmidi aseqdump aconnect
quieten_console
wait_for 20 test -c /dev/snd/midiC0D1 || fail "found no virtual MIDI device"
[ -c /dev/snd/seq ] || fail "found no sequencer"
write_song /run/fast.mid 1
write_song /run/slow.mid 3
{ aconnect $raw_in $through && aconnect $through $raw_out; } || fail "cannot connect the ports"

aseqdump --port=$through >/run/events &
jobs=$!
cat /dev/snd/midiC0D1 >/dev/null &
jobs="$jobs $!"
keep_playing $through /run/fast.mid &
jobs="$jobs $!"
keep_playing $through,$raw_out /run/slow.mid &
jobs="$jobs $!"
keep_writing_raw &
jobs="$jobs $!"
keep_reading /proc/asound/seq/* /proc/asound/timers &
jobs="$jobs $!"
in_turn "aconnect --list" "aconnect $through 18:0" ": </dev/snd/seq" \
	"aconnect --disconnect $through 18:0" "aconnect --disconnect $raw_in $through" \
	"aconnect $raw_in $through" &
jobs="$jobs $!"
in_turn "arecordmidi --port=$through --num-events=30 --metronome=$raw_out /run/recorded.mid" \
	"timeout 1 aplaymidi --port=$through /run/slow.mid" "timeout 1 aseqdump --port=0:1" &
jobs="$jobs $!"

sleep "$LOCKGAP_DURATION"
wait_for 15 grep -q Note /run/events
# shellcheck disable=SC2086 # one argument for each job
stop_jobs $jobs
aconnect --removeall

notes=$(grep -c Note /run/events) || fail "no note arrived"
echo "snd-seq: delivered $notes note events"
