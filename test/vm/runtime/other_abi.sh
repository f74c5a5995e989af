#!/bin/sh
# The runtime refuses a driver that was built for another version of the ABI, and says what to do.
# shellcheck source=test/cli/common.sh
. "$(dirname "$0")/../../cli/common.sh"

mkdir future
echo 'obj-m := future.o' >future/Kbuild
cat >future/unit.S <<'END'
	.data
__lockgap_unit:
	.long 9999
	.zero 60
END
cat >future/main.c <<'END'
#include <linux/module.h>
MODULE_LICENSE("Dual MIT/GPL");
END
echo 'future-y := main.o unit.o' >>future/Kbuild

refuses "future does not load" run ./future
contains err "built for ABI version 9999"
contains err "run 'lockgap build' again"
