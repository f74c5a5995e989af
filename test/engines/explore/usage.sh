#!/bin/sh
# Limits, output, pairs, and what is refused.
# shellcheck source=test/cli/common.sh
. "$(dirname "$0")/../../cli/common.sh"
export XDG_CACHE_HOME="$scratch/cache"

# build NAME STATEMENTS [OPTION...]: two threads each run the statements.
build() {
	cat >"$1.c" <<-END
		#include <pthread.h>
		#include <stdio.h>
		#include <unistd.h>
		volatile long x, y;
		void bump(void);
		static void *work(void *p) { $2; return p; }
		int main(void) { pthread_t t; pthread_create(&t, 0, work, 0); work(0); pthread_join(t, 0); }
	END
	name=$1
	shift 2
	gcc -g -pthread "$name.c" -o "$name" "$@"
}

build "my racer" 'x++; (void)y; y = 1'
expect 0 explore --format json -- "./my racer"
report_has '.complete and .findings == [] and (.races | length) > 1 and (.reorderable | length) > 0'
report_has '.races[0] | .variable == "x" and .accesses[0].line == 6 and .accesses[0].function == "work"'
expect 1 explore --fail-on race "./my racer"
expect 0 explore --model sc --format json "./my racer"
report_has '.reorderable == []'
expect 3 explore --max-executions 2 "./my racer"
contains out "the limit of 2 executions"
expect 3 explore --max-preemptions 0 "./my racer"
contains out "more than 0 preemptions"
strip "my racer"
expect 0 explore "./my racer"
contains out "my racer+0x"

build endless 'for (;;) x++'
expect 3 explore --time-limit 1 ./endless

# Nobody reads these stores, so their 48,620 orders are one.
build writer 'for (int i = 0; i < 9; i++) x = i'
expect 0 explore --model sc --format json ./writer
report_has '.stats.executions == 1'
for jobs in 1 3; do
	expect 0 explore --model sc --equivalence conflicts -j $jobs --format json ./writer
	report_has '.stats.executions == 48620'
done

build large 'for (int i = 0; i < 40; i++) x++'
expect 3 explore --time-limit 13 ./large
grep -qE '1[0-3] of at most 13 s: [0-9]+ executions of about [0-9.e+]+' err || fail "it showed no progress"

gcc -pthread "$tests/programs/posix.c" -o posix
expect 1 explore --save-schedule woken ./posix wait-in-if
expect 1 explore --replay woken ./posix wait-in-if
expect 0 explore --spurious-wakeups 0 ./posix wait-in-if

build talker 'x++; puts("spoken"); FILE *f = fopen("written", "a"); fputs("once\n", f); fclose(f)'
expect 0 explore --format json ./talker
report_has '.stats.executions > 1'
[ "$(grep -c spoken err) $(grep -c once written)" = "2 2" ] || fail "its output is not that of one run"

echo 'volatile long n; void bump(void) { n++; }' | gcc -x c -shared -fPIC - -o libbump.so
echo 'void idle(void) {}' | gcc -x c -shared -fPIC - -o libidle.so
build caller 'bump()' -Wl,--no-as-needed -L. -lbump -lidle -Wl,-rpath,"$PWD"
expect 1 explore --fail-on race --only-library bump ./caller
expect 0 explore --fail-on race --only-library idle ./caller
refuses "no library named like 'other'" explore --only-library other ./caller

gcc -pthread "$tests/programs/dekker.c" -o dekker
expect 1 explore --save-schedule saved ./dekker
contains out "(delayed)"
expect 1 explore --replay saved ./dekker
sed -E '1s/2$/1/; /^(spurious|rounds|exact) /d' saved >version-1
expect 1 explore --replay version-1 ./dekker
for schedule in saved version-1; do
	refuses "behaves differently" explore --replay $schedule ./dekker fenced
done
refuses "is a schedule for tso" explore --replay saved --model sc ./dekker
tr '\n' '\r' <saved >old-mac
refuses "must end in LF or CRLF" explore --replay old-mac ./dekker
head -n 5 saved >short
refuses "cut short" explore --replay short ./dekker

build forker 'fork()'
refuses "the system call clone (56) is not supported" explore ./forker
build async 'pthread_setcanceltype(PTHREAD_CANCEL_ASYNCHRONOUS, 0); pthread_cancel(pthread_self())'
refuses "asynchronous cancellation is not supported, at work async.c:6" explore ./async
build random '__asm__ volatile("rdrand %%eax" ::: "eax")'
refuses "rdrand eax\` is not supported, at work random.c:6" explore ./random
build alone 'x++' -static
refuses "static" explore ./alone
printf '\267' | dd of=dekker bs=1 seek=18 conv=notrunc 2>/dev/null
refuses "x86-64" explore ./dekker
refuses "there is no program" explore ./missing
refuses "there is no program to explore" explore
