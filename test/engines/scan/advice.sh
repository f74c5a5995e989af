#!/bin/sh
# Advice names the right variant of a lock, and no lock that could deadlock there.
# shellcheck source=test/cli/common.sh
. "$(dirname "$0")/../../cli/common.sh"

# advises MEMBER TEXT, and withholds MEMBER TEXT
advises() {
	report_has "[.findings[] | select(.variable == \"advice.$1\")] | length > 0 and all(.advice | contains(\"$2\"))"
}
withholds() {
	report_has "[.findings[] | select(.variable == \"advice.$1\")] | length > 0 and
		all(.advice == null and .fix_side == null and (.no_advice_because | contains(\"$2\")))"
}

expect 1 scan "$tests/advice" --format json
advises plain "Take advice.lock with spin_lock() around the write of advice.plain in plain_offender()."
advises with_irqs "with spin_lock_irqsave()"
advises with_raw "with raw_spin_lock_bh()"
advises in_file "with mutex_lock()"
advises in_timer "with spin_lock_bh() around the write of advice.in_timer in tick(), and make the lock's other users"
advises in_helper "around the call of helper() in careless()"
advises beside_allocation "and what depends on it"
advises claimed "and the read that it depends on"
advises cleared "and check for NULL there"
withholds before_allocation "which may sleep, and advice.lock is a spinlock"
withholds before_callback "goes on to call through a pointer"
withholds before_relock "goes on to take advice.lock itself"
withholds before_kernel_call "notify_core(), which is not known to be safe"
withholds before_loop "goes on to take advice.lock itself"
withholds mutex_in_timer "advice.mutex sleeps"
withholds inverted "it holds advice.lock, which is taken inside advice.outer"
withholds cancelled "advice.stop_mutex is held while cancel_work_sync()"

advises shown "data_race()"
advises tested "READ_ONCE()"
advises copied "READ_ONCE()"
advises bit "a field of its own"
advises address "Take advice.lock"
advises atomic_bits "Read advice.atomic_bits with READ_ONCE()"
report_has '[.findings[] | select(.variable == "advice.after_branch") | .severity_reason | contains("again")] == [false]'
report_has '[.findings[] | select(.accesses[0].function == "shows") | .cause] | length == 3 and (unique | length == 1)'
report_has '[.findings[] | select(.variable == "advice.tested") | .cause] | length == 2 and (unique | length == 1)'

expect 1 scan "$tests/advice"
contains out "called as a timer"
[ "$(sed -n '2,/^$/p' out | awk 'NF { print $1 }' | uniq | xargs)" = "harmful unclear benign" ] ||
	fail "the summary does not put the harmful first"
