#!/bin/sh
# A change is analysed with the files that it can affect, and with no others.
# shellcheck source=test/cli/common.sh
. "$(dirname "$0")/../../cli/common.sh"

export XDG_CACHE_HOME="$scratch/cache"
for driver in disk modem; do
	cat >$driver.c <<END
#include <linux/locks.h>
struct $driver { spinlock_t lock; int count; };
void ${driver}_helper(void);
void ${driver}_counts(struct $driver *d) { spin_lock(&d->lock); d->count++; spin_unlock(&d->lock); }
void ${driver}_clears(struct $driver *d) { d->count = 0; ${driver}_helper(); }
END
done
echo 'void disk_helper(void) {}' >library.c
kernel=$tests/../../pass/kernel/include
for file in *.c; do
	jq -n --arg dir "$PWD" --arg file "$file" --arg kernel "$kernel" '{directory: $dir, file: $file, arguments:
		["cc", "-I", $kernel, "-include", "\($kernel)/linux/kconfig.h", "-DKBUILD_MODNAME=\"\($file)\"", $file]}'
done | jq -s . >database.json

# analyses COUNT [OPTION...]
analyses() {
	count=$1
	shift
	expect 1 scan -p database.json --format json "$@"
	contains err "2 components: $count analysed"
}

analyses 2
report_has '[.findings[].variable] | sort == ["disk.count", "modem.count"]'
mv out fresh
analyses 0
cmp out fresh || fail "the cache changed the result"
analyses 2 --threshold 0.1

for entry in cache/lockgap/results/*; do
	printf damage | dd of="$entry" bs=1 seek=20 conv=notrunc status=none
done
analyses 2
cmp out fresh || fail "a damaged entry changed the result"

echo 'void other(void) {}' >>library.c
analyses 1
sed -i 's/d->count = 0;/spin_lock(\&d->lock); & spin_unlock(\&d->lock);/' modem.c
analyses 1
report_has '[.findings[].variable] == ["disk.count"]'
