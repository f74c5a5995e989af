#!/bin/sh
# The workload for the virtual V4L2 drivers: two streams of small frames, one long and one often
# restarted, while controls, formats and the media graph are read and set.

# shellcheck source=../../../../workloads/guest/lib/common.sh
. /lockgap/lib/common.sh
# shellcheck source=../../../../workloads/guest/lib/jobs.sh
. /lockgap/lib/jobs.sh

size=width=64,height=48
byte_counts=/run/video-bytes

# keep_streaming FRAMES V4L2-CTL-OPTION...
keep_streaming() {
	frames=$1
	shift
	while :; do
		v4l2-ctl "$@" --stream-mmap --stream-count="$frames" --stream-to=- 2>/dev/null |
			wc -c >>$byte_counts
	done
}

# node NAME: prints the device of a media entity.
node() {
	found=$(grep -lx "$1" /sys/class/video4linux/*/name) || fail "found no '$1'"
	found=${found%/name}
	echo "/dev/${found##*/}"
}

drive_vimc() {
	sensor_a=$(node "Sensor A") && sensor_b=$(node "Sensor B") && debayer=$(node "Debayer A") &&
		scaler=$(node Scaler) && raw=$(node "Raw Capture 1") && rgb=$(node "RGB/YUV Capture") || exit
	bayer='[fmt:SBGGR8_1X8/64x48]'
	colour='[fmt:RGB888_1X24/64x48]'
	{
		media-ctl -V "'Sensor A':0$bayer,'Debayer A':0$bayer,'Sensor B':0$bayer,'Debayer B':0$bayer" &&
			media-ctl -V "'Scaler':0$colour,'Scaler':1$colour" &&
			v4l2-ctl -d "$(node "Raw Capture 0")" -v $size,pixelformat=BA81
	} || fail "cannot configure the pipelines"
	start keep_streaming 100 -d "$rgb" -v $size,pixelformat=RGB3
	start keep_streaming 10 -d "$raw" -v $size,pixelformat=BA81
	start in_turn \
		"v4l2-ctl -d $sensor_a -c test_pattern=2,horizontal_flip=1,brightness=100" \
		"v4l2-ctl -d $sensor_b -c test_pattern=1,vertical_flip=1,hue=20" \
		"v4l2-ctl -d $debayer -c debayer_mean_window_size=5" \
		"v4l2-ctl -d $sensor_a -c test_pattern=0,horizontal_flip=0,brightness=128" \
		"v4l2-ctl -d $sensor_b -c test_pattern=0,vertical_flip=0,hue=0" \
		"v4l2-ctl -d $debayer -c debayer_mean_window_size=3"
	start in_turn \
		"media-ctl --print-topology" \
		"v4l2-ctl -d $rgb --all" \
		"v4l2-ctl -d $sensor_b --set-subdev-fmt pad=0,$size,code=0x3001" \
		"v4l2-ctl -d $raw -v $size,pixelformat=BA81" \
		"v4l2-ctl -d $scaler --set-subdev-selection pad=0,target=crop,$size"
	start in_turn ": <$rgb" ": <$raw" ": <$sensor_a" "cat /sys/class/video4linux/*/name"
}

drive_vim2m() {
	device=$(node vim2m) || exit
	start keep_streaming 200 -d "$device" -x $size -v $size --stream-out-mmap
	start keep_streaming 10 -d "$device" -x $size -v $size,pixelformat=YUYV --stream-out-mmap \
		-c horizontal_flip=1,vertical_flip=1
	start in_turn \
		"v4l2-ctl -d $device --all" \
		"v4l2-ctl -d $device -c transaction_time_msec=2,buffers_per_transaction=2" \
		"v4l2-ctl -d $device --list-formats-ext --list-formats-out -x $size" \
		"media-ctl --print-topology"
	start in_turn ": <$device" "cat /sys/class/video4linux/*/name"
}

drive_vivid() {
	device=$(node vivid-000-vid-cap) || exit
	start keep_streaming 20 -d "$device" -v width=320,height=180 --set-parm 30 --stream-poll
	start in_turn "v4l2-ctl -d $device --list-buffers" "v4l2-ctl -d $device --all" \
		"timeout 1 dd if=$device bs=64k count=2"
	start in_turn ": <$device" "v4l2-ctl -d $(node vivid-000-vbi-cap) --stream-mmap --stream-count=3"
}

require_programs v4l2-ctl media-ctl
quieten_console
: >$byte_counts
case $LOCKGAP_MODULE in
vimc) drive_vimc ;;
vim2m) drive_vim2m ;;
videobuf2_v4l2 | videodev | vivid) drive_vivid ;;
*) fail "there are no steps for $LOCKGAP_MODULE" ;;
esac
sleep "$LOCKGAP_DURATION"
wait_for 15 grep -q '^[1-9]' $byte_counts
# shellcheck disable=SC2086 # one argument for each job
stop_jobs $jobs

bytes=$(awk '{ sum += $1 } END { print sum + 0 }' $byte_counts)
[ "$bytes" -gt 0 ] || fail "no frame was captured"
echo "video: moved $bytes bytes in $(grep -c '^[1-9]' $byte_counts) streams"
