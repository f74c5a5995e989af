# shellcheck shell=sh
# What every workload needs: a clock, background jobs, and the real tools.

fail() {
	echo "${0##*/}: $*" >&2
	exit 1
}

# Sets $now to the milliseconds since boot. No command substitution: forks are slow when emulated.
read_clock() {
	read -r now _ </proc/uptime
	now=$((${now%.*} * 1000 + (1${now#*.} - 100) * 10))
}

# How many seconds to wait for what is sure to happen, such as a link coming up. The guest's clock
# runs on while a busy host keeps it from working, so this is far more than anything should take.
# shellcheck disable=SC2034 # for the workloads
patience=150

# wait_for SECONDS COMMAND...: polls until the command succeeds.
wait_for() {
	read_clock
	give_up=$((now + $1 * 1000))
	shift
	until "$@"; do
		read_clock
		[ "$now" -lt "$give_up" ] || return 1
		usleep 50000
	done
}

# find_program NAME: sets $program to the real one. Busybox's shell prefers its own applets to
# anything on PATH, and its ip lacks most of what the workloads use.
find_program() {
	directories=$PATH:
	while [ -n "$directories" ]; do
		program=${directories%%:*}/$1
		directories=${directories#*:}
		# shellcheck disable=SC3013 # busybox has -ef
		if [ -x "$program" ] && ! [ "$program" -ef /proc/$$/exe ]; then
			return 0
		fi
	done
	return 1
}

require_programs() {
	for required; do
		find_program "$required" || fail "$required is missing; add it to the profile's programs"
	done
}

# stop_jobs PID...: ends background jobs with everything that they started.
stop_jobs() {
	for job; do
		kill_tree "$job"
	done 2>/dev/null
	[ $# -eq 0 ] || wait "$@" 2>/dev/null || true
}

kill_tree() {
	# Stopped first, so that it starts nothing new behind our back.
	kill -STOP "$1" || return 0
	children=
	read -r children <"/proc/$1/task/$1/children"
	for child in $children; do
		kill_tree "$child"
	done
	kill -KILL "$1"
}

# in_turn COMMAND-LINE...: runs them one after the other for ever, silently. Drivers refuse what
# they do not support, so failures are expected.
in_turn() {
	while :; do
		for command_line; do
			eval "$command_line" >/dev/null 2>&1
			usleep 100000
		done
	done
}

# Keeps notices, such as one for each change of promiscuous mode, off the slow serial console until
# the workload ends. Warnings and errors still show.
quieten_console() {
	read -r console_level _ </proc/sys/kernel/printk
	[ "$console_level" -gt 5 ] || return 0
	echo 5 >/proc/sys/kernel/printk
	trap 'echo "$console_level" >/proc/sys/kernel/printk' EXIT
}

# is_driven_by_module SYSFS-DEVICE: whether the module under test drives that device.
is_driven_by_module() {
	# shellcheck disable=SC3013 # busybox has -ef
	[ "$1/driver/module" -ef "/sys/module/$LOCKGAP_MODULE" ]
}
