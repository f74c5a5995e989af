# shellcheck shell=sh
# Flash, with mtd-utils.
# shellcheck disable=SC2016 # for on_each

mtd_work() {
	head -c 8192 /dev/urandom >/run/flash-contents
	for _ in 1 2; do
		on_each mtd 'flash_erase /dev/$name 0 1' 'mtd_debug write /dev/$name 0 8192 /run/flash-contents' \
			'mtd_debug read /dev/$name 0 8192 /run/flash-read' &
	done
	on_each mtd 'mtdinfo /dev/$name' 'nanddump --oob --length 8192 /dev/$name' \
		'nandwrite --pad --start 0x20000 /dev/$name /run/flash-contents' 'flash_erase /dev/$name 0x20000 1' \
		'flash_unlock /dev/$name 0 1'
}

mtd_check() {
	[ -e /run/flash-read ] || fail "no flash could be read"
	echo "mtd: wrote and read $(names mtd | wc -l) devices"
}
