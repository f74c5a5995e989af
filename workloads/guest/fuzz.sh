#!/bin/sh
# shellcheck source-path=SCRIPTDIR source-path=SCRIPTDIR/lib
# The workload of `lockgap fuzz` and of `run --replay`. It sets the devices up as any.sh does, and
# starts the agent, which does what the host tells it. What only a shell can do, the agent has done
# here: those are the scripts.

# shellcheck source=lib/all_classes.sh
. /lockgap/lib/all_classes.sh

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

# within SECONDS COMMAND...: stops it if it takes longer.
within() {
	limit=$1
	shift
	"$@" &
	limited=$!
	(sleep "$limit" && kill_tree $limited) &
	wait $limited
	stop_jobs $!
}

# briefly COMMAND...: one round of an endless job is about this long.
briefly() {
	within 1.2 "$@"
}

# shellcheck disable=SC2154 # classes/net.sh sets it
connect_interfaces() {
	[ -n "$ethernet_pair" ] || return 0
	use_network_library
	# shellcheck disable=SC2030 # a link that does not come up must not hold up the search
	(patience=6 && ETHERNET_PAIR=$ethernet_pair connect_ethernet_pair) 2>/dev/null
}

# Brings back the devices that are gone, such as those whose probe was made to fail.
mend() {
	for binding in $bindings; do
		[ -e "$binding" ] || echo "${binding##*/}" >"${binding%/*}/bind"
	done
	for_each_class mend
	connect_interfaces
}

# offer_disturbance NAME COMMAND-LINE [KIND]: unless it is to be avoided, or that kind is missing.
offer_disturbance() {
	case " $LOCKGAP_AVOID " in *" ${1#*-} "*) return ;; esac
	[ $# -eq 2 ] || has_kind "$3" || return 0
	offer "$1" "$2"
}

has_kind() {
	for present in $kinds; do
		[ "$present" != "$1" ] || return 0
	done
	return 1
}

# shellcheck disable=SC2154 # connect_wifi_pair sets them
connect_radios() {
	[ "$(names wifi | wc -l)" -ge 2 ] || return 0
	use_network_library
	# shellcheck source=lib/wifi.sh
	. /lockgap/lib/wifi.sh
	connect_wifi_pair
	jobs="$jobs $access_point_job"
	offer wifi-exercise "exercise-wifi 1000 $local_interface peer/$peer_interface $spare_interfaces"
	offer wifi-tools "briefly use_wifi_tools"
	offer wifi-rejoin "iw dev $local_interface disconnect; wait_for 3 join_access_point"
	[ -z "$spare_interfaces" ] || offer wifi-roles "within 5 cycle_roles ${spare_interfaces%% *}"
}

# Closing files in the middle of their use is an action of the agent's own.
offer_scripts() {
	offer_disturbance errors disturb_errors block
	offer_disturbance flap disturb_flap net
	offer_disturbance suspend try_to_suspend
	offer_disturbance unplug "disturb_unplug; connect_interfaces"
	[ -z "$bindings" ] || offer_disturbance rebind "disturb_rebind; connect_interfaces"
	for kind in $kinds; do
		! command -v "${kind}_reset" >/dev/null || offer_disturbance "$kind-reset" "${kind}_reset"
		for hook in work busy; do
			! command -v "${kind}_$hook" >/dev/null || offer "$kind-$hook" "briefly ${kind}_$hook"
		done
	done
	offer_disturbance gadget-rebind udc_mend udc
}

# The user's own workload may make devices. One that goes on and on is left to run beside the search.
prepare() {
	[ -e /lockgap/preparation ] || return 0
	LOCKGAP_DURATION=2 start /lockgap/preparation
	! wait_for 15 has_ended $! || wait $! || fail "the workload failed"
}

# The kernel patches its code whenever it starts or stops freezing tasks, and QEMU may miss a patch.
# With an empty group that stays frozen, a suspend has nothing to patch.
keep_freezer_on() {
	mkdir /run/freezer && mount -t cgroup -o freezer freezer /run/freezer &&
		mkdir /run/freezer/nobody && echo FROZEN >/run/freezer/nobody/freezer.state
} 2>/dev/null

serve_scripts() {
	while read -r script; do
		if [ "$script" = mend ]; then
			mend
		else
			# Only one that the kernel holds up is to count as blocked.
			within 25 . "/run/scripts/$script"
		fi </dev/null >/dev/null 2>&1
		echo
	done </run/script-requests >/run/script-answers
}

keep_freezer_on
prepare
set_up_devices
rm -f /run/reserved
connect_interfaces
connect_radios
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
