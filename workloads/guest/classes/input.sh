# shellcheck shell=sh
# Keyboards, mice and tablets. The host types on the emulated ones.

input_work() {
	while usleep 60000; do
		ask input
	done
}

# Has the driver of a PS/2 port set its device up again, as after a resume.
input_reset() {
	for device in $(exercise-survey driven "$LOCKGAP_MODULE"); do
		[ ! -e "$device/drvctl" ] || printf reconnect >"$device/drvctl"
	done
}
