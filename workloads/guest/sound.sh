#!/bin/sh
# shellcheck source-path=SCRIPTDIR
# The workload for any ALSA driver: long and short runs of aplay and arecord, while every other
# substream, every control and every proc file is in use.

# shellcheck source=lib/common.sh
. /lockgap/lib/common.sh
# shellcheck source=lib/sound.sh
. /lockgap/lib/sound.sh

byte_counts=/run/sound-bytes

# keep_streaming play|record SUBSTREAM...: one long stream for half of the time, then short ones.
# On a card with a single substream, those leave the exerciser its turn.
keep_streaming() {
	action=$1
	shift
	[ $# -gt 0 ] || return 0
	"$action" "$1" "$((LOCKGAP_DURATION * 500))"
	while :; do
		for name; do
			"$action" "$name" 150
			usleep 200000
		done
	done
}

a_stream_is_open() {
	grep -qs '^state' /proc/asound/card*/pcm*/sub0/status
}

use_tools() {
	set -- "aplay --list-devices"
	for card in $cards; do
		set -- "$@" "amixer --card $card contents" "amixer --card $card scontents"
	done
	in_turn "$@"
}

require_programs aplay arecord amixer
quieten_console
find_cards
playback=$(list_substreams p)
capture=$(list_substreams c)

: >$byte_counts
# shellcheck disable=SC2086 # one argument for each substream
keep_streaming play $playback >>$byte_counts 2>/dev/null &
jobs=$!
# shellcheck disable=SC2086
keep_streaming record $capture >>$byte_counts 2>/dev/null &
jobs="$jobs $!"
# The long streams get the first pick.
wait_for 3 a_stream_is_open
use_tools &
jobs="$jobs $!"

# shellcheck disable=SC2086 # one argument for each card and job
{
	result=$(exercise-sound "$((LOCKGAP_DURATION * 1000))" $cards)
	status=$?
	stop_jobs $jobs
}
[ "$status" -eq 0 ] || fail "the exerciser failed"

bytes=${result%% *}
runs=0
while read -r count; do
	bytes=$((bytes + count))
	runs=$((runs + 1))
done <$byte_counts
[ "$bytes" -gt 0 ] || fail "no sound was played or captured"
echo "sound: moved $bytes bytes in $runs runs of aplay and arecord and ${result#* }"
