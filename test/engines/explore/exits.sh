#!/bin/sh
# A program that never gets to its test is an error. An exit status that varies is a finding.
# shellcheck source=test/cli/common.sh
. "$(dirname "$0")/../../cli/common.sh"
export XDG_CACHE_HOME="$scratch/cache"

echo 'void needed(void) {}' | gcc -x c -shared -fPIC - -o libneeded.so
echo 'void needed(void); int main(void) { needed(); }' | gcc -x c - -o user -L. -lneeded -Wl,-rpath,"$PWD"
expect 0 explore ./user
contains out "the program made no thread"
rm libneeded.so
refuses "./user cannot be loaded" explore ./user
contains err "libneeded.so: cannot open shared object file"

for options in '-O0 -g' '-O2 -s -no-pie'; do
	for end in 'exit(0)' '_Exit(1)' 'abort()' '__builtin_trap()'; do
		# shellcheck disable=SC2086 # several options
		printf '#include <stdlib.h>\n__attribute__((constructor)) void early(void) { %s; }\nint main(void) {}\n' "$end" |
			gcc -x c $options - -o early
		refuses "before main()" explore ./early
	done
done

cat >counter.c <<'END'
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
volatile int count;
static void *work(void *quits) { count++; if (quits) exit(9); return 0; }
/* It succeeds if the count is its first argument. With a second, it does not wait for its thread. */
int main(int argc, char **argv)
{
	pthread_t thread;
	if (argc < 2) { fputs("usage: counter COUNT\n", stderr); return 64; }
	pthread_create(&thread, 0, work, argv[2]);
	work(0);
	if (argv[2]) return 0;
	pthread_join(thread, 0);
	printf("counted %d\n", count);
	return count == atoi(argv[1]) ? 0 : atoi(argv[1]) < 0 ? count : 7;
}
END
gcc -pthread counter.c -o counter
refuses "exits with status 64 before it makes a thread" explore ./counter
contains err "usage: counter"
refuses "exits with status 7 in every execution" explore ./counter 3

# Whether the first execution is the good one or the bad one.
for counts in '2 1' '1 2'; do
	expect 1 explore --format json --save-schedule saved ./counter "${counts% *}"
	report_has "[.findings[] | .kind, .output] == [\"exit-status\", \"counted ${counts#* }\\n\"]"
	report_has '.findings[0].message == "it exits with status 7, and in other interleavings with 0"'
	jq '.findings[0] | .id, .output, .interleaving' out >first
	expect 1 explore --format json --replay saved ./counter "${counts% *}"
	jq '.findings[0] | .id, .output, .interleaving' out | cmp - first || fail "the replay differs"
done
mv out saved.json
for format in text html; do
	expect 1 report saved.json --format $format
	contains out "counted 2"
done

expect 1 explore --keep-going --format json -- ./counter -1
report_has '.complete and [.findings[].message[:22]] == ["it exits with status 1", "it exits with status 2"]'
expect 1 explore ./counter 2 quits
contains out "it exits with status 9"
refuses "counter.c is not a schedule, and would be overwritten" explore --save-schedule counter.c ./counter 2
