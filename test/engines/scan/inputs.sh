#!/bin/sh
# A compilation database, the cache, shards, and what is wrong with any of them.
# shellcheck source=test/cli/common.sh
. "$(dirname "$0")/../../cli/common.sh"

export XDG_CACHE_HOME="$scratch/a cache"
mkdir "my driver"
cd "my driver"
cat >dev.h <<'END'
#include <linux/locks.h>
struct dev { spinlock_t lock; int count; };
END
for name in first second; do
	printf '#include "dev.h"\r\nvoid %s(struct dev *d) { spin_lock(&d->lock); d->count++; spin_unlock(&d->lock); }\r\n' \
		$name >$name.c
done
printf '\357\273\277#include "dev.h"\nvoid careless(struct dev *d) { d->count = 0; }\n' >third.c
kernel=$tests/../../pass/kernel/include
for file in *.c; do
	jq -n --arg dir "$PWD" --arg file "$file" --arg kernel "$kernel" '{directory: $dir, file: $file,
		command: "ccache gcc -I\($kernel | @sh) -include \($kernel | @sh)/linux/kconfig.h -MD -c -o out.o \($file)"}'
done | jq -s . >../database.json
cd ..

expect 1 scan -p database.json --format json -j 1
report_has '.complete and [.findings[] | .variable, .accesses[0].file, .rule.contexts] == ["dev.count", "third.c", 3]'
contains err "3 compiled"
[ "$(find "my driver" -type f | wc -l)" -eq 4 ] || fail "it wrote among the sources"
jq 'del(.command)' out >whole
is_whole() {
	jq 'del(.command)' out | cmp - whole
}
expect 1 scan -p database.json --format json -j 3
contains err "0 compiled"
is_whole || fail "the result depends on the cache or the jobs"

for entry in "$XDG_CACHE_HOME"/lockgap/summaries/*; do
	printf damage | dd of="$entry" bs=1 seek=40 conv=notrunc status=none
done
expect 1 scan -p database.json --format json
contains err "3 compiled"
is_whole || fail "a damaged entry changed the result"

expect 0 scan -p database.json --shard 1/2 -o one
expect 0 scan -p database.json --shard 2/2 -o two
expect 1 scan --merge two one --format json
is_whole || fail "the shards give another result"
refuses "shard 2/2 is missing" scan --merge one
head -c 100 one >short
refuses "short is damaged" scan --merge short two
refuses "is not a file of summaries" scan --merge database.json
expect 0 scan -p database.json first.c second.c --shard 2/2 -o other
refuses "different scans" scan --merge one other
refuses "is not K/N" scan -p database.json --shard 3/2

echo '/* changed */' >>"my driver/first.c"
expect 1 scan -p database.json
contains err "1 compiled"
# The changed file belongs to the first shard, and the second still shows the change.
expect 0 scan -p database.json --shard 2/2 -o newer
refuses "are from different sources: first.c differs" scan --merge one newer
expect 0 scan -p database.json --shard 1/2 -o one
refuses "are from different sources: first.c differs" scan --merge one newer two
expect 1 scan --merge one newer newer
echo '/* changed */' >>"my driver/dev.h"
expect 1 scan -p database.json
contains err "3 compiled"
expect 0 scan -p database.json --shard 2/2 -o newer
refuses "are from different sources: dev.h differs" scan --merge one newer
refuses "would be overwritten" scan -p database.json --shard 1/2 -o database.json

echo 'not C' >>"my driver/third.c"
expect 3 scan -p database.json
contains out "Incomplete: third.c was skipped, as it does not compile: third.c:3:1: error:"

head -c 60 database.json >cut.json
refuses "cut.json is not valid JSON" scan -p cut.json
echo '[{"file": "a.c"}]' >odd.json
refuses "entry 1 is damaged" scan -p odd.json
refuses "cannot read" scan -p absent.json
refuses "there is no 'absent.c'" scan -p database.json absent.c
refuses "is no Linux source tree" scan --source . drivers
refuses "nothing to scan" scan
refuses "not a number from 0 to 1" scan -p database.json --threshold 60
