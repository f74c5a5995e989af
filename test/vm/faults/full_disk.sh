#!/bin/sh
# A disk that is full or fails is counted, and a full one says so in the log that it holds.
# shellcheck source=test/vm/faults/common.sh
. "$(dirname "$0")/common.sh"

write_workload <<'END'
unload() {
	rmmod faulty
	on_one_cpu rmmod lockgap
}
record_to() {
	on_one_cpu insmod /modules/lockgap.ko "log=$1" sampling=0
	insmod /modules/faulty.ko
}
wait_for_failure() {
	until grep -q '^dropped_write_failed [1-9]' /sys/kernel/debug/lockgap/counters; do
		sleep 0.1
	done
}

# This disk's page cache takes every write, so only syncing fails.
unload
disk=$(dirname "$(grep -l failing /sys/block/vd*/serial)")
record_to "/dev/${disk##*/}"
wait_for_failure
ask behave

unload
mkdir /small
mount -t tmpfs -o size=4k tmpfs /small
record_to /small/log
ask behave race
# The counters use up the rest, so the first chunk that does not fit is the kind that would say so.
wait_for_failure
ask table behave
unload
dd if=/small/log of=/dev/lockgap-log conv=fsync
echo the driver went on
END
failing=if=none,id=failing,werror=report,driver=raw,file.driver=blkdebug,file.image.driver=null-co
failing=$failing,file.inject-error.0.event=write_aio
run_faulty --kernel "$2" --qemu-arg=-drive --qemu-arg="$failing" \
	--qemu-arg=-device --qemu-arg=virtio-blk-pci,drive=failing,serial=failing
the_driver_went_on
loss_is_reported dropped_write_failed "writes to the log failed"
only_the_real_race_is_found
