#!/bin/sh
# sudden_end.sh PROGRAM panic|kill KERNEL
# A race that first shows one second before the guest panics, or QEMU is killed, is in the log.
# shellcheck source=test/vm/faults/common.sh
. "$(dirname "$0")/common.sh"

case $2 in
panic) last_act='echo c >/proc/sysrq-trigger' reason='the guest kernel crashed' ;;
kill) last_act='echo ready to be killed; sleep 600' reason='the guest stopped' ;;
*) fail "no ending is called $2" ;;
esac

# The quiet time lets whatever loading has set off be written first.
write_workload <<END
ask behave
sleep 2
ask race
sleep 1
$last_act
END

if [ "$2" = panic ]; then
	run_faulty --kernel "$3"
else
	"$lockgap" run "$tests/faulty" --workload workload.sh --format json -o kept --kernel "$3" \
		>out 2>err &
	runner=$!
	until grep -qs 'ready to be killed' kept/console.txt; do
		ps -o stat= -p "$runner" | grep -qv Z || fail "the run ended by itself"
		sleep 0.05
	done
	kill -s KILL "$(pgrep -P "$runner" qemu-system)"
	status=0
	wait "$runner" || status=$?
	[ "$status" -eq 1 ] || fail "exit status $status instead of 1"
fi
report_has ".complete == false and any(.incomplete_because[]; startswith(\"$reason\"))"

only_the_real_race_is_found
report_has '.incomplete_because | length == 1 and (.[0] | contains("cut short"))'
