#!/bin/sh
# checker.sh LOCKGAP KERNEL: Kbuild takes lockgap as its checker, and prints its warnings.
# shellcheck source=test/cli/common.sh
. "$(dirname "$0")/../../cli/common.sh"

expect 0 fetch --kernel "$2" --format json
headers=$(jq -r .headers out)
probe=$(jq -r .source out)/scripts/checker-valid.sh
if [ -e "$probe" ]; then
	[ "$(sh "$probe" "$lockgap" scan -D__linux__ -Dlinux --arch=x86 -m64)" = 1 ] ||
		fail "the kernel's own probe turns the checker down"
fi

mkdir checked
cp "$tests"/patterns/locks.c "$tests"/patterns/patterns.h checked
echo 'obj-m := locks.o' >checked/Kbuild
# The compiler that the kernel was built with may be of another release.
LOCKGAP_PLAIN=1 MAKEFLAGS='' make -s -C "$headers" M="$PWD/checked" \
	CC="${lockgap%/*}/../lib/lockgap/lockgap-cc" C=1 CHECK="$lockgap scan" locks.o >out 2>err ||
	fail "make C=1 failed"
grep -qE '^/.*/checked/locks\.c:[0-9]+:[0-9]+: warning: write of locks\.racy_plain in plain ' err ||
	fail "no warning in the compiler's form"
