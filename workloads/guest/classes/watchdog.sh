# shellcheck shell=sh
# A watchdog whose user was killed runs on, and holds its module.

watchdog_leave() {
	for name in $(names watchdog); do
		printf V >"/dev/$name"
	done 2>/dev/null
}
