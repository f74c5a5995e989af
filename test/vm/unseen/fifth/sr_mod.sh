#!/bin/sh
# Two discs are read while the kernel polls for a change of media, and one tray opens and closes.

# shellcheck source=../../../../workloads/guest/lib/common.sh
. /lockgap/lib/common.sh
# shellcheck source=../../../../workloads/guest/lib/jobs.sh
. /lockgap/lib/jobs.sh

keep_copying() {
	while :; do
		dd "if=/dev/$1" of=/dev/null bs=16k count=64 iflag=direct 2>/dev/null && echo >>/run/reads
		usleep 20000
	done
}

require_programs eject sg_inq
quieten_console
wait_for 20 test -b /dev/sr1 || fail "found no second optical drive"
echo 100 | tee /sys/block/sr0/events_poll_msecs >/sys/block/sr1/events_poll_msecs
: >/run/reads
start keep_copying sr0
start keep_copying sr0
start keep_copying sr1
start keep_reading /proc/sys/dev/cdrom/* /sys/block/sr[01]/size
start in_turn "sg_inq /dev/sr0" "eject --manualeject on /dev/sr0" "echo 0 >/proc/sys/dev/cdrom/autoclose" \
	"eject --manualeject off /dev/sr0" "echo 1 >/proc/sys/dev/cdrom/autoclose" "eject --cdspeed 4 /dev/sr0"
disrupt "eject --cdrom --force /dev/sr1 2>&1" "eject --trayclose /dev/sr1 2>&1" \
	"echo 1 >/sys/block/sr0/device/rescan"
# shellcheck disable=SC2086 # one argument for each job
stop_jobs $jobs

[ -s /run/reads ] || fail "nothing was read"
echo "sr_mod: read $(wc -l </run/reads) MB"
