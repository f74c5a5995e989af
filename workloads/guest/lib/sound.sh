# shellcheck shell=sh
# Sound cards, and plain playback and capture. Source common.sh first.

sample_rate=48000
frame_bytes=4

# Sets $cards to the numbers of all cards. The guest has none but those of the module under test.
find_cards() {
	cards=
	for card in /proc/asound/card[0-9]*; do
		[ -d "$card" ] && cards="$cards ${card##*card}"
	done
	[ -n "$cards" ] || fail "$LOCKGAP_MODULE made no sound card; check the profile's QEMU device"
}

# list_substreams p|c: prints the ALSA name of every playback or capture substream.
list_substreams() {
	for substream in /proc/asound/card[0-9]*/pcm[0-9]*"$1"/sub[0-9]*; do
		[ -d "$substream" ] || continue
		card=${substream#*/card}
		device=${substream#*/pcm}
		echo "hw:${card%%/*},${device%%"$1"/*},${substream##*/sub}"
	done
}

# play SUBSTREAM MILLISECONDS: plays 16-bit stereo, and prints the bytes that were played.
play() {
	run_stream aplay "$1" "$2" /dev/zero
}

# record SUBSTREAM MILLISECONDS: likewise for capture.
record() {
	run_stream arecord "$1" "$2" /dev/null
}

run_stream() {
	frames=$(($3 * sample_rate / 1000))
	"$1" --quiet --device "$2" --file-type raw --format S16_LE --channels 2 --rate "$sample_rate" \
		--period-time 20000 --buffer-time 200000 --samples "$frames" "$4" &&
		echo "$((frames * frame_bytes))"
}
