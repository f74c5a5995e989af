#!/bin/sh
# A small kernel from mainline's source, by clang and with lockdep, has what a driver needs.
# shellcheck source=test/cli/common.sh
. "$(dirname "$0")/common.sh"

printf 'CONFIG_SMP=y\r\nlockdep\r\n' >bad.config
refuses "bad.config:2: this is no setting" run e100 --kernel latest --small-kernel --kconfig bad.config
echo CONFIG_NO_SUCH_THING=y >bad.config
refuses "does not take CONFIG_NO_SUCH_THING=y" run e100 --kernel latest --small-kernel --kconfig bad.config
printf 'format = 1\nsources = ["drivers/tty/sysrq.c"]\n' >sysrq.toml
refuses "sysrq cannot be a module" run sysrq.toml --kernel latest --small-kernel

printf 'CONFIG_%s=y\n' CC_IS_CLANG CFI PROVE_LOCKING >clang.config
expect 1 run e100 --kernel latest --small-kernel --kconfig clang.config --format json
report_has '.complete and any(.findings[]; .variable == "nic.flags")'
report_has 'all(.blind_spots[]; .kind != "unobserved-locks" and .kind != "wrong-rule")'
