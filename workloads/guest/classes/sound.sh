# shellcheck shell=sh
# ALSA's PCM devices and its sequencer, with alsa-utils.

pcm_steady() {
	sh /lockgap/sound.sh
}

pcm_busy() {
	# shellcheck source=../lib/sound.sh
	. /lockgap/lib/sound.sh
	# shellcheck disable=SC2016 # for in_turn
	for card in 0 1; do
		in_turn "play hw:$card 2000" &
		in_turn "record hw:$card 2000" "amixer --card $card contents" &
	done
	wait
}

# A port that passes events on, and ports that turn them into MIDI bytes.
sequencer_prepare() {
	modprobe -qa snd-seq-dummy snd-virmidi snd-hrtimer
	finally "modprobe -r snd-virmidi"
}

sequencer_work() {
	# 16 notes, each starting and ending after one tick of 5 ms.
	{
		printf 'MThd\0\0\0\6\0\0\0\1\0\144MTrk\0\0\0\204'
		for _ in $(seq 16); do
			printf '\1\220\074\100\1\200\074\100'
		done
		printf '\0\377\057\0'
	} >/run/song.mid
	in_turn "aseqdump --port=14:0" &
	in_turn "aplaymidi --delay=0 --port=14:0 /run/song.mid" "aconnect --list" \
		"printf '\220\100\100\360\175\1\367' | tee /dev/snd/midiC*D0"
}
