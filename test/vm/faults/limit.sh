#!/bin/sh
# limit.sh PROGRAM WORD KERNEL
# Going past a limit is counted and reported, invents no race, and does not hold up the driver.
# If it is one context that goes past it, the report names the function, and others lose nothing.
# shellcheck source=test/vm/faults/common.sh
. "$(dirname "$0")/common.sh"

memory=2 place=
case $2 in
queue) counter=queue_full words="records did not fit in the queue" ;;
table) counter=table_full words="facts did not fit in a table" ;;
tasks) counter=too_many_tasks words="calls came from tasks that had no slot" place=join_crowd ;;
calls) counter=path_too_deep words="calls were nested too deeply" memory=48 place=descend ;;
locks | token) counter=too_many_locks words="locks were taken while too many" memory=48 place="[a-z_]*lock[a-z_]*" ;;
*) fail "no limit is called $2" ;;
esac

write_workload <<END
ask behave race
if grep '^dropped_.* [1-9]' /sys/kernel/debug/lockgap/counters; then
	exit 1
fi
ask ${place:+begin} $2 ${place:+end} behave
echo the driver went on
END
run_faulty --kernel "$3" --runtime-param memory_mb=$memory
the_driver_went_on
loss_is_reported "dropped_$counter" "$words"
if [ -n "$place" ]; then
	report_has "any(.incomplete_because[]; test(\"$words.*, in .*$place\"))"
	only_these_races_are_found '"shared.racy", "shared.racy_once"'
else
	only_the_real_race_is_found
fi
