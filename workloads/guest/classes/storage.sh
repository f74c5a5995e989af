# shellcheck shell=sh
# SCSI, NVMe and MMC, with sg3-utils, nvme-cli and mmc-utils.
# shellcheck disable=SC2016 # for on_each

scsi_device_prepare() {
	modprobe -q sg
}

scsi_generic_work() {
	on_each scsi_generic 'sg_inq /dev/$name' 'sg_modes --all /dev/$name' 'sg_logs --all /dev/$name' \
		'echo 1 >/sys/class/scsi_generic/$name/device/rescan' 'sg_turs --number=20 /dev/$name'
}

# Not the bus or the host: after those the midlayer pauses for 10 s.
scsi_generic_reset() {
	name=$(names scsi_generic | head -n 1)
	for scope in device target; do
		sg_reset --no-esc --$scope "/dev/$name"
	done
}

# A device is deleted, and found again by a scan.
scsi_device_reset() {
	address=$(names scsi_device | tail -n 1)
	echo 1 >"/sys/class/scsi_device/$address/device/delete"
	echo "${address#*:}" | tr : ' ' >"/sys/class/scsi_host/host${address%%:*}/scan"
}

nvme_work() {
	on_each nvme 'nvme id-ctrl /dev/$name' 'nvme smart-log /dev/$name' 'nvme ns-rescan /dev/$name' \
		'nvme get-feature -f 7 /dev/$name' 'nvme error-log /dev/$name' 'nvme list-ns /dev/$name' &
	on_each nvme-generic 'nvme read -c 7 -z 4096 /dev/$name' 'nvme flush /dev/$name' 'nvme id-ns /dev/$name' \
		'nvme write-zeroes -c 7 /dev/$name' 'nvme dsm --ad -b 8 -s 0 /dev/$name'
}

nvme_reset() {
	for name in $(names nvme); do
		nvme reset "/dev/$name"
	done
}

mmc_host_work() {
	on_each block 'mmc status get /dev/$name' 'mmc extcsd read /dev/$name' &
	on_each mmc_host 'echo 12000000 >/sys/kernel/debug/$name/clock' 'echo 25000000 >/sys/kernel/debug/$name/clock' \
		'echo 255 >/sys/class/leds/$name::/brightness'
}
