#!/bin/sh
# With the log on a journalling file system, a suspend and resume lose nothing.
# shellcheck source=test/vm/faults/common.sh
. "$(dirname "$0")/common.sh"

truncate -s 32M disk
PATH=$PATH:/usr/sbin mke2fs -q -t ext4 disk
cat >devices.toml <<END
format = 1
sources = ["unused"]
stock_modules = ["crc32c_generic", "ext4"]
qemu = ["-drive", "if=none,id=disk,format=raw,file=$PWD/disk",
        "-device", "virtio-blk-pci,drive=disk,serial=journalled"]
END
write_workload <<'END'
rmmod faulty
on_one_cpu rmmod lockgap
disk=$(dirname "$(grep -l journalled /sys/block/vd*/serial)")
mkdir /disk
mount -t ext4 "/dev/${disk##*/}" /disk
on_one_cpu insmod /modules/lockgap.ko log=/disk/log sampling=0
insmod /modules/faulty.ko

echo devices >/sys/power/pm_test
echo 1 >/sys/module/suspend/parameters/pm_test_delay
# The driver's thread does not freeze, so the hooks go on while the disk is asleep.
for round in 1 2 3; do
	ask behave
	[ $round != 2 ] || ask race
	echo freeze >/sys/power/state
done
[ "$(cat /sys/power/suspend_stats/success)" = 3 ]
ask behave

rmmod faulty
on_one_cpu rmmod lockgap
dd if=/disk/log of=/dev/lockgap-log conv=fsync
umount /disk
echo the driver went on
END
run_faulty --kernel "$2" --profile devices.toml
the_driver_went_on
report_has '.complete and .stats.dropped == 0'
only_the_real_race_is_found
