# shellcheck shell=sh
# What may happen to a device while it works. Needs classes.sh.
# shellcheck disable=SC2154 # read_clock sets $now

# The mild ones first, as a device may not come back from the last.
disturbances="errors flap reset abandon suspend unplug rebind"

# The emulated disks have a bad sector in the middle.
disturb_errors() {
	for disk in $(folders block); do
		grep -qx 131072 "$disk/size" || continue
		dd "if=/dev/${disk##*/}" of=/dev/null bs=4k skip=8192 count=1 iflag=direct
		dd if=/dev/zero "of=/dev/${disk##*/}" bs=4k seek=8192 count=1 oflag=direct conv=notrunc,nocreat
	done
}

disturb_flap() {
	case $kinds in *net*) ;; *) return 0 ;; esac
	ask link-down
	set_lower_links down
	usleep 700000
	ask link-up
	set_lower_links up
}

disturb_reset() {
	for_each_class reset
}

# Every file is closed in the middle of its use.
disturb_abandon() {
	kill -KILL "$(cat /run/exerciser-id)"
}

# Devices suspend and resume at once. Nothing has to wake the machine.
try_to_suspend() {
	echo devices >/sys/power/pm_test || return 0
	echo 0 >/sys/module/suspend/parameters/pm_test_delay
	echo 0 >/sys/power/sync_on_suspend
	echo freeze >/sys/power/state
}

# The kernel gives up if a driver is busy, or if a task has not frozen after 20 s. Three tries
# outlast the time-out of a lost command, for which such a task may be waiting.
disturb_suspend() {
	for _ in 1 2 3; do
		try_to_suspend && return
		usleep 300000
	done
}

disturb_unplug() {
	for request in unplug plug; do
		read -r event </sys/kernel/uevent_seqnum
		ask $request
		usleep 300000
		wait_for 2 has_had_events_since "$event"
		exercise-survey settle 1
	done
}

has_had_events_since() {
	read -r last_event </sys/kernel/uevent_seqnum
	[ "$last_event" != "$1" ]
}

disturb_rebind() {
	for device in $(exercise-survey driven "$LOCKGAP_MODULE" | head -n 2); do
		# The driver of shared folders would wait until they are unmounted.
		! ls "$device"/*/mount_tag || continue
		driver=$(readlink -f "$device/driver")
		echo "${device##*/}" >"$driver/unbind" && echo "${device##*/}" >"$driver/bind"
	done
	exercise-survey settle 1
}

keep_exercising() {
	while :; do
		exercise-classes 3600000 "$LOCKGAP_MODULE" >/dev/null &
		echo $! >/run/exerciser-id
		wait $!
	done 2>/dev/null
}

# disturb SECONDS: goes through all of them at least once, while the devices are in use.
disturb() {
	start keep_exercising
	# Else the busy jobs leave this shell too little time.
	renice -n -15 -p $$
	read_clock
	end=$((now + $1 * 1000))
	rounds=0
	while [ "$rounds" -eq 0 ] || [ "$now" -lt "$end" ]; do
		usleep 300000
		for disturbance in $disturbances; do
			case " $LOCKGAP_AVOID " in *" $disturbance "*) continue ;; esac
			usleep 200000
			echo "disturbance: $disturbance"
			"disturb_$disturbance" >/dev/null 2>&1 &
			await $! "${patience:?}" "the disturbance '$disturbance'"
			read_clock
			[ "$rounds" -eq 0 ] || [ "$now" -lt "$end" ] || return 0
		done
		read_clock
		rounds=$((rounds + 1))
	done
}
