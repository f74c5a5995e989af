#!/bin/sh
# Mistakes on the command line are refused before anything is fetched or built.
# shellcheck source=test/cli/common.sh
. "$(dirname "$0")/common.sh"

export XDG_CACHE_HOME="$scratch/cache"

expect 0 --version
contains out "lockgap "
expect 0 run --help
contains out "--workload"
refuses "Usage:"
refuses "Did you mean analyze?" analyse log
refuses "TARGET is required" run
refuses "--frobnicate" run e100 --frobnicate
refuses "Did you mean e1000e?" run "$(module counter)" --profile e1000ee
refuses "5.4 is older than 6.1" run e100 --kernel 5.4
refuses "such as 6.12 or 6.12-rt, latest, host" run e100 --kernel newest
refuses "x86_64,arm64" run e100 --arch riscv
refuses "is no Linux source tree" run e100 --source .
refuses "requires --small-kernel" run e100 --kconfig debug.config
refuses "not a built kernel tree" run e100 --kernel .
refuses "text,json" run e100 --format xml
for bad in 0 -3 1.5 soon 99999999999999999999; do
	refuses "whole number" run e100 --duration "$bad"
done
refuses "whole number" run e100 --cpus 0
refuses "cannot read absent.sh" run e100 --workload absent.sh
refuses "not a shell script" run e100 --workload "$lockgap"

mkdir empty program
echo 'all: ; cc main.c' >program/Makefile
for command in run build; do
	refuses "no Kbuild file or Makefile" $command empty
	refuses "no obj-m line" $command program
	refuses "is a file" $command program/Makefile
done
printf 'format = 1\nsorces = []\n' >typo.toml
refuses "typo.toml:2: unknown key" run typo.toml
[ ! -e cache/lockgap/kernels ] || fail "a refused command fetched a kernel"

truncate -s 1T huge.log
refuses "the limit for a log is 256 MB" analyze huge.log

expect 0 profiles --format json
report_has 'any(.name == "e100")'
expect 0 doctor
contains out "Ready"
mkdir no-programs
(
	# shellcheck disable=SC2123 # hiding every program is the point
	PATH=$scratch/no-programs
	"$lockgap" doctor >out 2>err
) && fail "the doctor saw nothing missing"
contains out "apt-get install qemu-system-x86"

XDG_CACHE_HOME="$scratch/typo.toml"
refuses "XDG_CACHE_HOME" run e100
