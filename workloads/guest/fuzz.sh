#!/bin/sh
# shellcheck source-path=SCRIPTDIR
# The workload of `lockgap fuzz` and of `run --replay`. It sets the devices up as any.sh does, and
# starts the agent, which does what the host tells it. What only a shell can do, the agent has done
# here: those are the scripts.

# shellcheck source=lib/common.sh
. /lockgap/lib/common.sh
# shellcheck source=lib/jobs.sh
. /lockgap/lib/jobs.sh
# shellcheck source=lib/classes.sh
. /lockgap/lib/classes.sh
# shellcheck source=lib/disturbances.sh
. /lockgap/lib/disturbances.sh
for part in /lockgap/setup/*.sh /lockgap/classes/*.sh; do
	# shellcheck source=/dev/null
	. "$part"
done

mkdir /run/scripts

# offer NAME COMMAND-LINE: makes it a script.
offer() {
	printf '%s\n' "$2" >"/run/scripts/$1"
}

# Nothing may run beside the actions, or the search would take its coverage for theirs.
setup_scripts=0
meanwhile() {
	offer "setup-$((setup_scripts += 1))" "$(printf '%s\n' "$@")"
}

# briefly COMMAND...: one round of an endless job is about this long.
briefly() {
	"$@" &
	usleep 1200000
	stop_jobs $!
}

# shellcheck disable=SC2154 # classes/net.sh sets it
connect_interfaces() {
	[ -n "$ethernet_pair" ] || return 0
	use_network_library
	(patience=6 && ETHERNET_PAIR=$ethernet_pair connect_ethernet_pair) 2>/dev/null
}

# Binds the devices again whose probe was made to fail.
mend() {
	for binding in $bindings; do
		[ -e "$binding" ] || echo "${binding##*/}" >"${binding%/*}/bind"
	done
	connect_interfaces
}

offer_scripts() {
	for disturbance in $disturbances; do
		case " abandon $LOCKGAP_AVOID " in *" $disturbance "*) continue ;; esac
		case $disturbance in
		rebind | unplug) offer "$disturbance" "disturb_$disturbance; connect_interfaces" ;;
		*) offer "$disturbance" "disturb_$disturbance" ;;
		esac
	done
	for kind in $kinds; do
		for hook in work busy; do
			! command -v "${kind}_$hook" >/dev/null || offer "$kind-$hook" "briefly ${kind}_$hook"
		done
	done
	case $kinds in *wifi*) offer wifi "LOCKGAP_DURATION=4 wifi_steady" ;; esac
}

# The user's own workload may make devices. One that goes on and on is left to run beside the search.
prepare() {
	[ -e /lockgap/preparation ] || return 0
	LOCKGAP_DURATION=2 start /lockgap/preparation
	! wait_for 15 has_ended $! || wait $! || fail "the workload failed"
}

serve_scripts() {
	while read -r script; do
		if [ "$script" = mend ]; then
			mend
		else
			# shellcheck source=/dev/null
			(. "/run/scripts/$script")
		fi </dev/null >/dev/null 2>&1
		echo
	done </run/script-requests >/run/script-answers
}

prepare
set_up_devices
rm -f /run/reserved
connect_interfaces
bindings=
for device in $(exercise-survey driven "$LOCKGAP_MODULE"); do
	bindings="$bindings $(readlink -f "$device/driver")/${device##*/}"
done
offer_scripts

mkfifo /run/script-requests /run/script-answers
start serve_scripts
exercise-agent "$LOCKGAP_MODULE" || fail "the agent failed"
# shellcheck disable=SC2086 # one argument for each job
end_all $jobs
take_down_devices
true
