# shellcheck shell=sh
# USB devices, with usbutils.

usb_work() {
	in_turn "lsusb -v" "cat /sys/kernel/debug/usb/devices" "sleep 1"
}

# The first device that is no root hub is reset, and the last is configured anew.
usb_reset() {
	# shellcheck disable=SC2046 # one argument for each device
	set -- $(folders usb | grep -v '/usb[0-9]*$')
	read -r bus <"$1/busnum" && read -r number <"$1/devnum" && usbreset "$(printf %03d/%03d "$bus" "$number")"
	shift $(($# - 1))
	echo 0 >"$1/authorized"
	echo 1 >"$1/authorized"
}
