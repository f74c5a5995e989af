#!/bin/sh
# The workload for a sound driver whose cards appear after the module has loaded: lockgap's
# sound.sh, while the devices' power management and sysfs files are in use.

# shellcheck source=../../../../workloads/guest/lib/common.sh
. /lockgap/lib/common.sh

case $LOCKGAP_MODULE in
snd_usb_audio) last_card=1 ;;
*) last_card=0 ;;
esac
wait_for 20 test -c /dev/snd/controlC$last_card || fail "$LOCKGAP_MODULE made too few sound cards"

if [ "$LOCKGAP_MODULE" = snd_hda_intel ]; then
	power_save=/sys/module/snd_hda_intel/parameters/power_save
	in_turn "cat /sys/class/sound/hwC0D0/* /sys/bus/hdaudio/devices/*/widgets/*/*" \
		"echo 1 >$power_save" "cat /proc/asound/card0/codec*" "echo 0 >$power_save" &
else
	power=/sys/class/sound/card1/device/../power
	in_turn "echo 0 >$power/autosuspend_delay_ms" "echo auto >$power/control" \
		"cat /proc/asound/card*/stream0 /proc/asound/card*/usbmixer" "echo on >$power/control" &
fi
controls=$!
sh /lockgap/sound.sh
status=$?
stop_jobs "$controls"
exit "$status"
