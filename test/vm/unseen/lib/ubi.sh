#!/bin/sh
# Two UBI volumes are rewritten and a third is read, while a fourth comes and goes.

# shellcheck source=../../../../workloads/guest/lib/common.sh
. /lockgap/lib/common.sh
# shellcheck source=../../../../workloads/guest/lib/jobs.sh
. /lockgap/lib/jobs.sh

keep_updating() {
	while :; do
		ubiupdatevol "$1" /run/contents 2>/dev/null && echo >>/run/updates
		usleep 20000
	done
}

require_programs ubiattach ubidetach ubimkvol ubirmvol ubirsvol ubiupdatevol ubiblock
quieten_console
ubiattach --mtdn=0 >/dev/null || fail "cannot attach the flash"
head -c 200000 /dev/urandom >/run/contents
for name in first second third; do
	ubimkvol /dev/ubi0 --name=$name --lebs=3 >/dev/null || fail "cannot make the volume $name"
done
{ ubiupdatevol /dev/ubi0_2 /run/contents && ubiblock --create /dev/ubi0_2; } || fail "cannot fill a volume"
: >/run/updates
start keep_updating /dev/ubi0_0
start keep_updating /dev/ubi0_1
start in_turn "cat /dev/ubi0_2" "dd if=/dev/ubiblock0_2 bs=16k iflag=direct" "cat /dev/ubi0_0"
start keep_reading /sys/class/ubi/ubi0/* /sys/class/ubi/ubi0_[012]/*
start in_turn "cat /sys/kernel/debug/ubi/ubi0/*"
disrupt "ubimkvol /dev/ubi0 --name=brief --lebs=2 --type=static" "ubiupdatevol /dev/ubi0_3 /run/contents" \
	"ubirsvol /dev/ubi0 --name=brief --lebs=4" "ubirmvol /dev/ubi0 --name=brief"
# shellcheck disable=SC2086 # one argument for each job
stop_jobs $jobs
wait_for 5 ubiblock --remove /dev/ubi0_2
wait_for 5 ubidetach --mtdn=0 || fail "cannot detach the flash"

[ -s /run/updates ] || fail "no volume was written"
echo "ubi: finished $(wc -l </run/updates) updates"
