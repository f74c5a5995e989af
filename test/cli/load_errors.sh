#!/bin/sh
# A driver that never gets to run is an error, and the message says why.
# shellcheck source=test/cli/common.sh
. "$(dirname "$0")/common.sh"

mkdir broken
echo 'obj-m := broken.o' >broken/Kbuild
echo 'int broken = undeclared;' >broken/broken.c
refuses "does not compile" run broken
contains err "$(realpath broken/broken.c):1:"

troubled=$(module troubled)
refuses "troubled does not load" run "$troubled" --module-param trouble=refuse
contains err "no such hardware"
refuses "It takes: trouble" run "$troubled" --module-param truoble=none
refuses "no parameter 'speed'" run "$troubled" --runtime-param speed=11
refuses "Did you mean snd-pcm?" run "$troubled" --instrument snd-pcn

refuses "failed to boot" run "$troubled" --qemu-arg=-device --qemu-arg=no-such-device
contains err "no-such-device"
refuses "failed to boot" run "$troubled" --qemu-arg=-append --qemu-arg='console=ttyS0 panic=-1 rdinit=/bin/false'
contains err "Kernel panic"
