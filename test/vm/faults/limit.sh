#!/bin/sh
# limit.sh PROGRAM WORD KERNEL
# Going past a limit is counted and reported, invents no race, and does not hold up the driver.
# shellcheck source=test/vm/faults/common.sh
. "$(dirname "$0")/common.sh"

memory=2
case $2 in
queue) counter=queue_full words="records did not fit in the queue" ;;
table) counter=table_full words="facts did not fit in a table" ;;
tasks) counter=too_many_tasks words="calls came from tasks that had no slot" ;;
calls) counter=path_too_deep words="calls were nested too deeply" memory=48 ;;
locks | token) counter=too_many_locks words="locks were taken while too many" memory=48 ;;
*) fail "no limit is called $2" ;;
esac

write_workload <<END
ask behave race
if grep '^dropped_.* [1-9]' /sys/kernel/debug/lockgap/counters; then
	exit 1
fi
ask $2 behave
echo the driver went on
END
run_faulty --kernel "$3" --runtime-param memory_mb=$memory
the_driver_went_on
loss_is_reported "dropped_$counter" "$words"
only_the_real_race_is_found
