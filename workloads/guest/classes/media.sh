# shellcheck shell=sh
# Displays and V4L2 devices, with libdrm's modetest and v4l-utils.
# shellcheck disable=SC2016 # for on_each

display_work() {
	read -r driver _ </sys/kernel/debug/dri/0/name
	on_each display "modetest -M $driver -c -e -p" 'echo detect | tee /sys/class/drm/$name-*/status' \
		'echo The quick brown fox >/dev/tty1' 'timeout 1 head -n 4 /sys/kernel/debug/dri/${name#card}/crtc-0/crc/data'
}

# The framebuffer console holds a reference to the module.
framebuffer_leave() {
	for console in /sys/class/vtconsole/*; do
		! grep -q 'frame buffer' "$console/name" || echo 0 >"$console/bind"
	done
}

video4linux_work() {
	on_each video4linux 'v4l2-ctl -d /dev/$name --all' &
	on_each media 'media-ctl -d /dev/$name --print-topology' 'sleep 1'
}

cec_work() {
	on_each cec 'cec-ctl -d /dev/$name --playback' 'cec-ctl -d /dev/$name --to 0 --poll' 'sleep 1'
}
