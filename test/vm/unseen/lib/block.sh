#!/bin/sh
# The workload for block devices and the hosts that carry them: several direct readers and writers
# on each disk, while its control paths are in use.

# shellcheck source=../../../../workloads/guest/lib/common.sh
. /lockgap/lib/common.sh
# shellcheck source=../../../../workloads/guest/lib/jobs.sh
. /lockgap/lib/jobs.sh

# Seconds. A profile's own workload is stopped 30 s after its duration.
device_wait=20
disks=

keep_copying() {
	while :; do
		dd "$@" 2>/dev/null || usleep 100000
	done
}

# Prints the sectors read from and written to all disks.
count_sectors() {
	for disk in $disks; do
		cat "/sys/block/$disk/stat"
	done | awk '{ read += $3; written += $7 } END { print read, written }'
}

# stream DISK...: keeps four requests in flight on each, and reads and tunes its queue.
stream() {
	disks=$*
	for disk; do
		wait_for "$device_wait" can_read "$disk" || fail "found no readable /dev/$disk"
	done
	before=$(count_sectors)
	for disk; do
		start keep_copying "if=/dev/$disk" of=/dev/null bs=4k iflag=direct
		start keep_copying "if=/dev/$disk" of=/dev/null bs=32k skip=64 iflag=direct
		start keep_copying if=/dev/zero "of=/dev/$disk" bs=4k count=1024 oflag=direct conv=notrunc
		start keep_copying if=/dev/zero "of=/dev/$disk" bs=16k seek=256 count=32 oflag=direct \
			conv=notrunc,fsync
	done
	start in_turn \
		"cat /sys/block/$1/queue/* /sys/block/$1/inflight /proc/diskstats" \
		"blockdev --flushbufs /dev/$1" \
		"echo none >/sys/block/$1/queue/scheduler" \
		": </dev/$1" \
		"cat /sys/kernel/debug/block/$1/state /sys/kernel/debug/block/$1/hctx*/busy" \
		"blockdev --rereadpt /dev/$1" \
		"echo mq-deadline >/sys/block/$1/queue/scheduler"
}

can_read() {
	dd "if=/dev/$1" of=/dev/null bs=4k count=1 iflag=direct 2>/dev/null
}

has_written() {
	after=$(count_sectors)
	[ "${after#* }" -gt "${before#* }" ] && [ "${after% *}" -gt "${before% *}" ]
}

stop_streams() {
	wait_for 10 has_written || fail "moved no data on $disks"
	# shellcheck disable=SC2086 # one argument for each job
	stop_jobs $jobs
	for disk in $disks; do
		wait_for 5 can_read "$disk" || fail "/dev/$disk no longer works"
	done
	echo "block: read $((${after% *} - ${before% *})) and wrote" \
		"$((${after#* } - ${before#* })) sectors on $disks"
}

# rebind SYSFS-DEVICE: takes it from its driver and gives it back.
rebind() {
	driver=$(readlink -f "$1/driver")
	echo "${1##*/}" >"$driver/unbind"
	echo "${1##*/}" >"$driver/bind"
}

stream_scsi() {
	require_programs sg_inq sg_turs sg_modes sg_reset
	stream sda sdb
	device=/sys/block/sda/device
	address=$(ls $device/scsi_device)
	host=/sys/class/scsi_host/host${address%%:*}
	read -r depth <$device/queue_depth
	start keep_reading $device/state $device/queue_depth $device/device_busy "$host"/*
	start in_turn \
		"sg_turs --number=20 /dev/sg0" \
		"echo 2 >$device/queue_depth" \
		"sg_inq --page=0x83 /dev/sdb" \
		"echo $depth >$device/queue_depth" \
		"sg_modes --all /dev/sg1" \
		"echo 1 >$device/rescan"
}

drive_scsi_debug() {
	stream_scsi
	knobs=/sys/bus/pseudo/drivers/scsi_debug
	start keep_reading $knobs/*
	start in_turn \
		"echo 1 >$knobs/dsense" "echo 64 >$knobs/max_queue" "echo 0 >$knobs/statistics" \
		"sg_logs --all /dev/sg0" "blkdiscard -o 1048576 -l 65536 /dev/sda" \
		"echo 0 >$knobs/dsense" "echo 192 >$knobs/max_queue" "echo 1 >$knobs/statistics"
	disrupt \
		"sg_reset --no-esc --device /dev/sg0" \
		"echo 1 >$knobs/add_host" \
		"sg_reset --no-esc --target /dev/sg1" \
		"echo '- - -' >$host/scan" \
		"echo -1 >$knobs/add_host"
	stop_streams
}

drive_scsi_host() {
	stream_scsi
	disrupt \
		"sg_reset --no-esc --device /dev/sg1" \
		"echo '- - -' >$host/scan" \
		"echo 1 >/sys/block/sdc/device/delete" \
		"echo '- 2 0' >$host/scan"
	stop_streams
}

drive_sg() {
	require_programs sgp_dd
	wait_for "$device_wait" test -c /dev/sg2 || fail "found no third SCSI device"
	start in_turn "sgp_dd if=/dev/sg0 of=/dev/null bs=512 bpt=8 count=1024 thr=3" \
		"sgp_dd if=/dev/zero of=/dev/sg1 bs=512 bpt=8 count=1024 thr=3" "sg_turs /dev/sg2"
	start in_turn "cat /proc/scsi/sg/*"
	drive_scsi_host
}

drive_ahci() {
	stream_scsi
	start keep_reading /sys/class/ata_link/link[12]/* /sys/class/ata_device/dev[12].0/* \
		/sys/class/ata_port/ata[12]/* $device/unload_heads $device/ncq_prio_enable
	start in_turn "sg_sat_identify /dev/sg0" "sg_sat_identify /dev/sg1"
	disrupt \
		"echo '- - -' >$host/scan" \
		"echo 'write through' >$device/scsi_disk/$(ls $device/scsi_disk)/cache_type" \
		"echo '- - -' >/sys/class/scsi_host/host2/scan" \
		"echo 'write back' >$device/scsi_disk/$(ls $device/scsi_disk)/cache_type"
	stop_streams
}

# Sets $tablet and $keyboard to their folders in sysfs.
find_usb_input() {
	tablet=$(grep -ls Tablet /sys/bus/usb/devices/*/product) &&
		keyboard=$(grep -ls Keyboard /sys/bus/usb/devices/*/product) || return 1
	tablet=${tablet%/*}
	keyboard=${keyboard%/*}
}

# An open event device keeps an interrupt transfer pending.
open_event_devices() {
	for event in /dev/input/event*; do
		usleep 50000 <"$event"
	done
}

drive_usb_host() {
	wait_for "$device_wait" find_usb_input || fail "found no USB tablet and keyboard"
	stream_scsi
	controller=$(readlink -f /sys/bus/usb/devices/usb1/..)
	start keep_reading /sys/kernel/debug/usb/ehci/*/* /sys/kernel/debug/usb/uhci/* \
		/sys/kernel/debug/usb/ohci/*/* \
		"$controller/companion" "$controller/uframe_periodic_max" /sys/bus/usb/devices/*/urbnum
	echo 100 >"$tablet/power/autosuspend_delay_ms"
	start in_turn open_event_devices "cat /sys/kernel/debug/usb/devices" \
		"echo auto >$tablet/power/control" "echo 100 >$controller/uframe_periodic_max" \
		"echo on >$tablet/power/control"
	disrupt \
		"echo 0 >$keyboard/authorized; echo 1 >$keyboard/authorized" \
		"echo 1 >$tablet/bConfigurationValue" \
		"echo 1 >$keyboard/port/disable; echo 0 >$(readlink -f "$keyboard/port")/disable"
	stop_streams
}

drive_usbhid() {
	wait_for "$device_wait" find_usb_input || fail "found no USB tablet and keyboard"
	wait_for "$device_wait" test -c /dev/hidraw1 || fail "found no second HID device"
	echo 100 | tee "$tablet/power/autosuspend_delay_ms" >"$keyboard/power/autosuspend_delay_ms"
	start in_turn open_event_devices "usleep 50000 </dev/hidraw0" "usleep 50000 </dev/hidraw1"
	start in_turn "printf '\0\1' >/dev/hidraw0" "printf '\0\1' >/dev/hidraw1"
	start in_turn "echo 1 | tee /sys/class/leds/*lock/brightness" \
		"echo 0 | tee /sys/class/leds/*lock/brightness"
	disrupt \
		"echo auto | tee $tablet/power/control $keyboard/power/control" \
		"echo 0 >$keyboard/authorized; echo 1 >$keyboard/authorized" \
		"echo on | tee $tablet/power/control $keyboard/power/control" \
		"echo 1 >$tablet/bConfigurationValue"
	# shellcheck disable=SC2086 # one argument for each job
	stop_jobs $jobs
}

# drive_disk DISK FILE...: for a driver with little to set up. The files are read meanwhile.
drive_disk() {
	stream "$1"
	shift
	start keep_reading "$@"
	disrupt "blockdev --getsize64 /dev/$disks" sync
	stop_streams
}

# The first card streams. The second is read briefly, and comes and goes.
drive_mmc() {
	wait_for "$device_wait" can_read mmcblk1 || fail "found no second SD card"
	stream mmcblk0
	card=$(readlink -f /sys/block/mmcblk0/device)
	spare=$(readlink -f /sys/block/mmcblk1/device)
	debug=/sys/kernel/debug/mmc0
	start keep_reading $debug/ios $debug/clock $debug/err_stats $debug/mmc0:*/status \
		/sys/block/mmcblk*/force_ro "$card/ssr" "$card/csd"
	start in_turn \
		"can_read mmcblk1" "echo 1 >/sys/block/mmcblk1/force_ro" \
		"echo 255 >/sys/class/leds/mmc0::/brightness" \
		"can_read mmcblk1" "echo 0 >/sys/block/mmcblk1/force_ro" "echo 0 >$debug/err_stats"
	if [ "$LOCKGAP_MODULE" = mmc_block ]; then
		leaving=$spare
	else
		leaving=${spare%/mmc_host/*}
	fi
	disrupt \
		"echo 12000000 >$debug/clock" \
		"blkdiscard -o 8388608 -l 65536 /dev/mmcblk0" \
		"echo 25000000 >$debug/clock" \
		"rebind $leaving"
	stop_streams
}

# loop0 is on a file. loop1 is on loop2, since a file in memory allows no direct I/O.
drive_loop() {
	require_programs losetup
	truncate -s 16M /run/image0 /run/image2 /run/image3
	{
		losetup /dev/loop0 /run/image0 && losetup /dev/loop2 /run/image2 &&
			losetup --direct-io=on /dev/loop1 /dev/loop2
	} || fail "cannot attach the loop devices"
	stream loop0 loop1
	start keep_reading /sys/block/loop[01]/loop/* /sys/block/loop3/loop/backing_file
	start in_turn "losetup --list" "blkdiscard -o 1048576 -l 65536 /dev/loop0" "can_read loop3" \
		"losetup --find" "losetup /dev/loop1"
	disrupt \
		"losetup --offset 4096 --sizelimit 8M --partscan /dev/loop3 /run/image3" \
		"truncate -s 20M /run/image0; losetup --set-capacity /dev/loop0" \
		"losetup --direct-io=off /dev/loop1" \
		"losetup --sector-size 4096 /dev/loop0" \
		"losetup --detach /dev/loop3" \
		"truncate -s 16M /run/image0; losetup --set-capacity /dev/loop0" \
		"losetup --direct-io=on /dev/loop1" \
		"losetup --sector-size 512 /dev/loop0"
	stop_streams
	losetup --detach-all
}

# add_null_disk NAME SETTING=VALUE...
add_null_disk() {
	folder=$null_disks/$1
	shift
	mkdir "$folder" || return
	for setting in size=16 "$@" power=1; do
		echo "${setting#*=}" >"$folder/${setting%=*}" || return
	done
}

drive_null_blk() {
	null_disks=/run/config/nullb
	mkdir /run/config
	{
		mount -t configfs configfs /run/config &&
			add_null_disk nullb0 irqmode=2 completion_nsec=500000 submit_queues=2 mbps=20 &&
			add_null_disk nullb1 memory_backed=1 cache_size=1 discard=1
	} || fail "cannot create the null disks"
	stream nullb0 nullb1
	start keep_reading $null_disks/features $null_disks/nullb[01]/*
	start in_turn "blkdiscard -o 1048576 -l 65536 /dev/nullb1" "can_read nullb2" \
		"echo +30000-30007 >$null_disks/nullb1/badblocks" \
		"echo -30000-30007 >$null_disks/nullb1/badblocks"
	disrupt \
		"add_null_disk nullb2 zoned=1 zone_size=4 memory_backed=1" \
		"echo 1 >$null_disks/nullb0/submit_queues" \
		"dd if=/dev/zero of=/dev/nullb2 bs=4k count=16 oflag=direct status=none" \
		"echo $LOCKGAP_CPUS >$null_disks/nullb0/submit_queues" \
		"echo 0 >$null_disks/nullb2/power; rmdir $null_disks/nullb2"
	stop_streams
	rmdir $null_disks/nullb?
	umount /run/config
}

# drive_raid LEVEL DISK...
drive_raid() {
	level=$1
	shift
	require_programs mdadm
	export MDADM_NO_UDEV=1
	mdadm --create /dev/md0 --quiet --run --level="$level" --raid-devices=$# --size=8M --metadata=1.2 \
		--bitmap=internal --bitmap-chunk=64K "$@" || fail "cannot create the array"
	stream md0
	md=/sys/block/md0/md
	start keep_reading /proc/mdstat $md/* $md/bitmap/* $md/dev-ram0/*
	start in_turn "mdadm --detail /dev/md0" "echo 5000 >$md/sync_speed_max" \
		"echo writemostly >$md/dev-ram0/state" "echo 0.05 >$md/safe_mode_delay" "cat /proc/mdstat" \
		"echo system >$md/sync_speed_max" "echo -writemostly >$md/dev-ram0/state"
	disrupt \
		"echo idle >$md/sync_action; echo check >$md/sync_action" \
		"mdadm --quiet /dev/md0 --fail /dev/ram1" \
		"mdadm --quiet /dev/md0 --remove /dev/ram1" \
		"mdadm --quiet /dev/md0 --add /dev/ram1" \
		"mdadm --quiet --grow /dev/md0 --bitmap=none" \
		"mdadm --quiet --grow /dev/md0 --bitmap=internal --bitmap-chunk=64K"
	stop_streams
	wait_for 5 mdadm --quiet --stop /dev/md0 || fail "cannot stop the array"
}

drive_zram() {
	echo 32M >/sys/block/zram0/disksize || fail "cannot size zram0"
	stream zram0
	start keep_copying if=/dev/urandom of=/dev/zram0 bs=4k seek=2048 count=64 oflag=direct conv=notrunc
	start keep_copying if=/bin/busybox of=/dev/zram0 bs=4k seek=64 count=256 oflag=direct conv=notrunc
	start keep_reading /sys/block/zram[01]/*stat /sys/block/zram[01]/disksize \
		/sys/block/zram[01]/initstate /sys/block/zram[01]/comp_algorithm
	start in_turn "echo all >/sys/block/zram0/idle" "echo 1 >/sys/block/zram0/compact" \
		"echo 64M >/sys/block/zram0/mem_limit" "blkdiscard -o 1048576 -l 65536 /dev/zram0" \
		"echo 0 >/sys/block/zram0/mem_used_max" "can_read zram1" "echo 0 >/sys/block/zram0/mem_limit"
	disrupt \
		"echo lzo >/sys/block/zram1/comp_algorithm; echo 8M >/sys/block/zram1/disksize" \
		"cat /sys/class/zram-control/hot_add" \
		"echo 1 >/sys/block/zram1/reset" \
		"echo 2 >/sys/class/zram-control/hot_remove"
	stop_streams
}

dm() {
	DM_DISABLE_UDEV=1 dmsetup "$@"
}

# dmsetup leaves a device that is still open, and calls that success.
remove_all_mapped() {
	dm remove_all && ! ls /sys/block/dm-* >/dev/null 2>&1
}

# dm-0 is the origin, and dm-1 its lasting snapshot.
drive_dm_snapshot() {
	require_programs dmsetup
	{
		dm create origin --table "0 16384 snapshot-origin /dev/ram0" &&
			dm create lasting --table "0 16384 snapshot /dev/ram0 /dev/ram1 P 8"
	} || fail "cannot create the snapshot"
	stream dm-0 dm-1
	start keep_reading /sys/block/dm-[01]/dm/*
	start in_turn "dm status" "dm table" "dm info" "dm deps"
	disrupt \
		"dm suspend origin; dm create brief --table '0 16384 snapshot /dev/ram0 /dev/ram2 N 8'; dm resume origin" \
		"dm message origin 0 '@stats_create - /4'; dm message origin 0 '@stats_print 0'" \
		"dm reload lasting --table '0 16384 snapshot /dev/ram0 /dev/ram1 P 8'; dm resume lasting" \
		"dm remove brief; dm message origin 0 '@stats_delete 0'"
	stop_streams
	wait_for 5 remove_all_mapped || fail "cannot remove the devices"
}

# dm-0 is the pool. dm-1 and dm-2 are thin, and the first has snapshots taken.
drive_dm_thin_pool() {
	require_programs dmsetup
	pool="0 32768 thin-pool /dev/ram0 /dev/ram1 128 8"
	{
		dm create pool --table "$pool" &&
			dm message pool 0 "create_thin 1" && dm create first --table "0 16384 thin /dev/dm-0 1" &&
			dm message pool 0 "create_thin 2" && dm create second --table "0 16384 thin /dev/dm-0 2"
	} || fail "cannot create the pool"
	stream dm-1 dm-2
	start in_turn "dm status" "blkdiscard -o 1048576 -l 131072 /dev/dm-2" "dm table" \
		"dm message pool 0 reserve_metadata_snap" "dm message pool 0 release_metadata_snap"
	disrupt \
		"dm suspend first; dm message pool 0 'create_snap 3 1'; dm resume first" \
		"dm create brief --table '0 16384 thin /dev/dm-0 3'; can_read dm-3" \
		"dm reload pool --table '$pool'; dm resume pool" \
		"dm remove brief; dm message pool 0 'delete 3'"
	stop_streams
	wait_for 5 remove_all_mapped || fail "cannot remove the devices"
}

# drive_dm_target TABLE SPARE-TABLE WHILE-SUSPENDED [MEANWHILE...]: the first table streams, and the
# second comes and goes.
drive_dm_target() {
	table=$1 spare_table=$2 while_suspended=$3
	shift 3
	require_programs dmsetup
	dm create main --table "$table" || fail "cannot create the device"
	stream dm-0
	start in_turn "dm status" "dm table" "can_read dm-1" "$@"
	disrupt \
		"dm create brief --table '$spare_table'" \
		"dm suspend main; $while_suspended; dm resume main" \
		"dm reload main --table '$table'; dm resume main" \
		"dm remove --retry brief"
	stop_streams
	wait_for 5 remove_all_mapped || fail "cannot remove the devices"
}

drive_dm_crypt() {
	key=11111111111111111111111111111111
	drive_dm_target "0 16384 crypt aes-cbc-plain64 $key 0 /dev/ram0 0" \
		"0 16384 crypt aes-cbc-plain64 $key 0 /dev/ram1 0 1 no_read_workqueue" \
		"dm message main 0 'key set $key'"
}

drive_dm_mirror() {
	drive_dm_target "0 16384 mirror disk 2 /dev/ram2 64 2 /dev/ram0 0 /dev/ram1 0" \
		"0 16384 mirror core 1 64 2 /dev/ram3 0 /dev/ram4 0" "dm status"
}

drive_dm_cache() {
	drive_dm_target "0 16384 cache /dev/ram0 /dev/ram1 /dev/ram2 64 1 writeback smq 0" \
		"0 16384 cache /dev/ram3 /dev/ram4 /dev/ram5 64 1 writethrough smq 0" "dm status"
}

drive_dm_multipath() {
	paths="0 16384 multipath 2 queue_mode bio 0 1 1 round-robin 0 2 0"
	drive_dm_target "$paths /dev/ram0 /dev/ram1" "$paths /dev/ram2 /dev/ram3" "dm status" \
		"dm message main 0 'fail_path /dev/ram1'" "dm message main 0 'reinstate_path /dev/ram1'"
}

drive_dm_integrity() {
	checked="0 4 J 3 internal_hash:crc32c recalculate commit_time:200"
	drive_dm_target "0 16384 integrity /dev/ram0 $checked" "0 16384 integrity /dev/ram1 $checked" "dm status"
}

drive_dm_writecache() {
	drive_dm_target "0 16384 writecache s /dev/ram0 /dev/ram1 4096 4 high_watermark 10 low_watermark 5" \
		"0 16384 writecache s /dev/ram2 /dev/ram3 4096 0" "dm status" "dm message main 0 flush"
}

drive_dm_era() {
	drive_dm_target "0 16384 era /dev/ram0 /dev/ram1 64" "0 16384 era /dev/ram2 /dev/ram3 64" \
		"dm info" "dm message main 0 checkpoint"
}

drive_dm_clone() {
	drive_dm_target "0 16384 clone /dev/ram0 /dev/ram1 /dev/ram2 8 1 no_hydration" \
		"0 16384 clone /dev/ram3 /dev/ram4 /dev/ram5 8" "dm status" \
		"dm message main 0 enable_hydration" "dm message main 0 disable_hydration"
}

# The log outgrows its disk, after which writes go on unlogged.
drive_dm_log_writes() {
	drive_dm_target "0 16384 log-writes /dev/ram0 /dev/ram1" "0 16384 log-writes /dev/ram2 /dev/ram3" \
		"dm status" "dm message main 0 mark here"
}

drive_dm_raid() {
	drive_dm_target "0 16384 raid raid1 1 0 2 /dev/ram0 /dev/ram1 /dev/ram2 /dev/ram3" \
		"0 16384 raid raid1 1 0 2 - /dev/ram4 - /dev/ram5" "dm status" "dm message main 0 check"
}

drive_dm_delay() {
	drive_dm_target "0 16384 delay /dev/ram0 0 4" "0 16384 delay /dev/ram1 0 8" "dm status"
}

# export_ram_disk LUN
export_ram_disk() {
	store=$target/core/rd_mcp_0/disk$1
	mkdir -p "$store" "$portal/lun/lun_$1" && echo rd_pages=4096 >"$store/control" &&
		echo 1 >"$store/enable" && ln -s "$store" "$portal/lun/lun_$1/port"
}

withdraw_ram_disk() {
	rm "$portal/lun/lun_$1/port" && rmdir "$portal/lun/lun_$1" "$target/core/rd_mcp_0/disk$1"
}

drive_tcm_loop() {
	target=/run/config/target
	portal=$target/loopback/naa.6001405000000001/tpgt_1
	mkdir /run/config
	{
		mount -t configfs configfs /run/config && mkdir -p $portal &&
			echo naa.6001405000000002 >$portal/nexus && export_ram_disk 0 && export_ram_disk 1
	} || fail "cannot set the target up"
	stream_scsi
	start keep_reading $target/core/rd_mcp_0/disk0/statistics/*/* $portal/lun/lun_0/statistics/*/* \
		$target/core/rd_mcp_0/disk0/attrib/*
	disrupt "export_ram_disk 2" "sg_reset --no-esc --device /dev/sg1" "withdraw_ram_disk 2"
	stop_streams
	for lun in 0 1 2; do
		withdraw_ram_disk $lun 2>/dev/null
	done
	rmdir $portal "${portal%/*}" $target/loopback $target/core/rd_mcp_0
	umount /run/config
}

drive_bcache() {
	require_programs make-bcache
	{
		make-bcache --bucket 16k --writeback --bdev /dev/ram0 --cache /dev/ram1 >/dev/null &&
			echo /dev/ram0 >/sys/fs/bcache/register && echo /dev/ram1 >/sys/fs/bcache/register
	} || fail "cannot create the cache"
	stream bcache0
	backing=/sys/block/bcache0/bcache
	cache_set=$(readlink -f $backing/cache)
	echo 0 | tee $backing/sequential_cutoff $backing/writeback_delay >$backing/writeback_percent
	start keep_reading $backing/* $backing/stats_total/* "$cache_set"/* "$cache_set"/internal/*
	start in_turn "echo 10 >$backing/writeback_percent" "echo 1 >$cache_set/internal/trigger_gc" \
		"echo 1 >$backing/clear_stats" "echo 0 >$backing/writeback_percent"
	disrupt "echo writethrough >$backing/cache_mode" "echo 1 >$cache_set/internal/prune_cache" \
		"echo writeback >$backing/cache_mode"
	stop_streams
	echo 1 | tee $backing/stop >"$cache_set/stop"
	wait_for 10 test ! -e "$cache_set"
}

quieten_console
case $LOCKGAP_MODULE in
scsi_debug) drive_scsi_debug ;;
vmw_pvscsi | megaraid_sas | virtio_scsi | am53c974 | uas | sym53c8xx | mptsas | sd_mod | scsi_mod)
	drive_scsi_host
	;;
tcm_loop) drive_tcm_loop ;;
sg) drive_sg ;;
usbhid | hid) drive_usbhid ;;
floppy) drive_disk fd0 /sys/devices/platform/floppy.0/cmos /sys/block/fd0/events ;;
mtdblock) drive_disk mtdblock0 /proc/mtd /sys/class/mtd/mtd0/* ;;
ahci) drive_ahci ;;
ehci_pci | uhci_hcd | ohci_pci | usbcore) drive_usb_host ;;
sdhci_pci | mmc_block | mmc_core) drive_mmc ;;
loop) drive_loop ;;
null_blk) drive_null_blk ;;
zram) drive_zram ;;
dm_snapshot) drive_dm_snapshot ;;
dm_thin_pool | dm_persistent_data) drive_dm_thin_pool ;;
dm_crypt) drive_dm_crypt ;;
dm_mirror) drive_dm_mirror ;;
dm_cache_smq) drive_dm_cache ;;
dm_round_robin) drive_dm_multipath ;;
dm_integrity) drive_dm_integrity ;;
dm_writecache) drive_dm_writecache ;;
dm_era | dm_bufio) drive_dm_era ;;
dm_delay | dm_mod) drive_dm_delay ;;
dm_clone) drive_dm_clone ;;
dm_log_writes) drive_dm_log_writes ;;
dm_raid) drive_dm_raid ;;
bcache) drive_bcache ;;
raid1) drive_raid 1 /dev/ram0 /dev/ram1 ;;
raid10) drive_raid 10 /dev/ram0 /dev/ram1 /dev/ram2 /dev/ram3 ;;
raid456) drive_raid 5 /dev/ram0 /dev/ram1 /dev/ram2 ;;
*) fail "there are no steps for $LOCKGAP_MODULE" ;;
esac
