#!/bin/sh
# since_removed_locks.sh LOCKGAP [SEED [aside]]
# Removes 40 locks, one at a time, from drivers of 6.1. They are drawn from the source text alone, and
# `scan --since` must show 36. With `aside`, they are from files that it was not tuned on.
seed=${2:-1}
# shellcheck source=test/cli/common.sh
. "$(dirname "$0")/../../cli/common.sh"
# shellcheck source=test/vm/mutation/tree.sh
. "$tests/../../vm/mutation/tree.sh"

files="drivers/block/nbd.c drivers/char/virtio_console.c drivers/hid/hidraw.c drivers/input/mousedev.c
	drivers/net/ethernet/sis/sis900.c drivers/net/ppp/ppp_generic.c drivers/usb/class/cdc-wdm.c
	drivers/usb/serial/mos7720.c drivers/watchdog/watchdog_dev.c sound/pci/es1938.c"
[ "${3:-}" != aside ] || files="drivers/dma/pl330.c drivers/gpio/gpio-pca953x.c drivers/mmc/host/wbsd.c
	drivers/rtc/rtc-cmos.c drivers/scsi/st.c drivers/spi/spidev.c drivers/tty/synclink_gt.c
	drivers/usb/gadget/udc/net2280.c drivers/video/fbdev/udlfb.c sound/pci/cmipci.c"
git -C "$tree" init -q
# shellcheck disable=SC2086 # a list of names
git -C "$tree" add -f $files
git -C "$tree" -c user.name=test -c user.email=test@example.org commit -qm stock

# shellcheck disable=SC2086
list_locks "$seed" $files | sort | sed 40q | sort -k 2 >drawn

while read -r _ file line function; do
	remove_lock "$file" "$line"
	began=$(date +%s)
	expect "0 1" scan --source "$tree" "$file" --since HEAD --format json </dev/null >/dev/null
	echo "$(jq -r 'if any(.findings[]; .lost_lock) then "shown" else "MISSED" end' out)" \
		"$file:$line $function, in $(($(date +%s) - began)) s"
	restore "$file"
done <drawn | tee results
shown=$(grep -c ^shown results)
echo "shown: $shown of $(wc -l <drawn)"
[ "$shown" -ge 36 ]
