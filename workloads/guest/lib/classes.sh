# shellcheck shell=sh
# What the files in setup/ and classes/ share. Needs common.sh and jobs.sh.

kinds=
undoing=:

# settle SECONDS: waits at most that long for devices to stop appearing, and sets $kinds.
settle() {
	exercise-survey settle "$1"
	kinds=$(exercise-survey kinds)
}

# for_each_class HOOK [COMMAND]: calls that function of each class that is there, through COMMAND.
for_each_class() {
	all_well=true
	for kind in $kinds; do
		if command -v "${kind}_$1" >/dev/null; then
			${2:-} "${kind}_$1" || all_well=false
		fi
	done
	$all_well
}

# Preparing one class may bring devices of others.
prepare_classes() {
	prepared=" "
	# shellcheck disable=SC2086 # one argument for each kind
	set -- $kinds
	while [ $# -gt 0 ]; do
		next=$1
		shift
		case $prepared in *" $next "*) continue ;; esac
		prepared="$prepared$next "
		command -v "${next}_prepare" >/dev/null || continue
		"${next}_prepare"
		kinds=$(exercise-survey kinds)
		# shellcheck disable=SC2086
		set -- $kinds
	done
}

in_subshell() {
	("$@")
}

# folders KIND: prints the folder in sysfs of each new device of that kind.
folders() {
	exercise-survey list "$1"
}

# names KIND: prints their names.
names() {
	for folder in $(folders "$1"); do
		echo "${folder##*/}"
	done
}

# on_each KIND COMMAND-LINE...: for ever, runs each line for each device, with its name in $name.
# shellcheck disable=SC2034 # for those lines
on_each() {
	wanted=$1
	shift
	while :; do
		for name in $(names "$wanted"); do
			for command_line; do
				eval "$command_line" >/dev/null 2>&1
				usleep 100000
			done
		done
		usleep 100000
	done
}

# overlook FOLDER...: these devices are only scaffolding, and are not to be worked.
overlook() {
	printf '%s\n' "$@" >>/run/baseline
}

# meanwhile COMMAND-LINE...: runs them in turn for ever, once the work has begun.
meanwhile() {
	start once_working in_turn "$@"
}

once_working() {
	until [ -e /run/working ]; do
		usleep 200000
	done
	"$@"
}

# finally COMMAND-LINE: undoes a step of the setup at the end, the last step first.
finally() {
	undoing="$1; $undoing"
}

has_ended() {
	! kill -0 "$1" 2>/dev/null
}

# await JOB SECONDS WHAT: returns its status. If the driver has deadlocked, says where and fails.
await() {
	if wait_for "$2" has_ended "$1"; then
		wait "$1"
		return
	fi
	grep -ls '^State:.D' /proc/[0-9]*/task/*/status | while read -r status; do
		echo "$(cat "${status%/*}/comm") is blocked in" \
			"$(sed -n '1,8s/.* \([^ +]*\)+.*/\1/p' "${status%/*}/stack" | xargs)"
	done
	fail "$3 did not end"
}

# end_all PROCESS...: kills them, and waits until they have closed their files.
end_all() {
	for process; do
		kill_tree "$process"
	done 2>/dev/null
	for process; do
		await "$process" "${patience:?}" "a process that was killed" || true
	done
}

# ask REQUEST: has the host do something to the machine. See analyzer/vm/monitor.cpp.
ask() {
	echo "request $1" >"$LOCKGAP_STATUS_PORT"
}

mount_configfs() {
	[ ! -d /sys/kernel/config ] || mount -t configfs configfs /sys/kernel/config 2>/dev/null
}

# A driver that has not taken its device would otherwise look clean.
check_devices() {
	# A line discipline may have no device but its terminal.
	[ -n "$kinds" ] || [ -e /run/server ] ||
		fail "no device has appeared: $LOCKGAP_MODULE may need parameters or hardware"
	set -- "/sys/module/$LOCKGAP_MODULE"/drivers/*
	if [ -e "$1" ] && [ -z "$(exercise-survey driven "$LOCKGAP_MODULE")" ]; then
		fail "$LOCKGAP_MODULE has not taken any device"
	fi
}

# Makes the devices that the profile's `setup` asks for, and gets each class ready.
set_up_devices() {
	mount_configfs
	# shellcheck source=/dev/null
	. /etc/lockgap/setup
	settle 30
	prepare_classes
	! "$LOCKGAP_NEEDS_DEVICE" || check_devices
	# shellcheck disable=SC2086 # on one line
	echo "found:" ${kinds:-no device}
}

take_down_devices() {
	# A driver may wait for an answer when it is closed, so its far end goes last.
	# shellcheck disable=SC2086,SC2154 # setup/nodes.sh sets it
	end_all $servers
	for_each_class leave
	eval "$undoing" >/dev/null 2>&1
}
