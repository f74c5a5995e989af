#!/bin/sh
# shellcheck source-path=SCRIPTDIR source-path=SCRIPTDIR/lib
# The workload for any driver. It makes the devices that the profile's `setup` asks for, looks at
# what has appeared, and works each class of device: first steadily, then while disturbing it.
#
# exercise-classes has the busy paths. A file in classes/ adds a subsystem's own tools, with any of
# these functions, named after a kind that exercise-survey prints:
#   KIND_prepare  once, before the work
#   KIND_steady   a whole workload for the steady part, which ends by itself and may fail
#   KIND_busy     in its place during the disturbances; endless
#   KIND_work     through both parts; endless
#   KIND_reset    resets the devices, as one of the disturbances
#   KIND_check    after the steady part: fails unless data has moved
#   KIND_mend     for fuzz.sh: brings back devices that have gone
#   KIND_leave    lets go of the driver

# shellcheck source=lib/all_classes.sh
. /lockgap/lib/all_classes.sh

work_steadily() {
	background=$jobs
	jobs=
	start exercise-classes "$(($1 * 1000))" "$LOCKGAP_MODULE"
	LOCKGAP_DURATION=$1 for_each_class steady start
	for job in $jobs; do
		await "$job" "$(($1 + 2 * patience))" "the steady work" || failed=true
	done
	jobs=$background
	for_each_class check in_subshell || failed=true
	rm -f /run/reserved
}

read_clock
began=$now
set_up_devices

failed=false
: >/run/working
if [ -z "$kinds" ]; then
	read_clock
	exec exercise-classes "$((LOCKGAP_DURATION * 1000 > now - began ? LOCKGAP_DURATION * 1000 - now + began : 100))" \
		"$LOCKGAP_MODULE"
fi
for_each_class work start
work_steadily "$(((LOCKGAP_DURATION * 2 + 2) / 3))"
for_each_class busy start
disturb "$((LOCKGAP_DURATION / 3))"

# shellcheck disable=SC2086 # one argument for each job
end_all $jobs "$(cat /run/exerciser-id)"
take_down_devices
! $failed
