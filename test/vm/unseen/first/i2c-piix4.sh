#!/bin/sh
# Transfers of every SMBus size with the EEPROMs of QEMU's PC, through i2c-dev and at24, while the
# bus is scanned and clients come and go.

# shellcheck source=../../../../workloads/guest/lib/common.sh
. /lockgap/lib/common.sh
# shellcheck source=../../../../workloads/guest/lib/jobs.sh
. /lockgap/lib/jobs.sh

# keep_dumping ADDRESS MODE
keep_dumping() {
	while :; do
		i2cdump -y -r 0-31 "$bus" "$1" "$2" 2>/dev/null | grep '^10: [0-9a-f]' >>/run/dumps
	done
}

quieten_console
adapter=$(grep -ls PIIX4 /sys/bus/i2c/devices/i2c-*/name) || fail "found no PIIX4 adapter"
adapter=${adapter%/name}
bus=${adapter##*-}
[ -c "/dev/i2c-$bus" ] || fail "found no /dev/i2c-$bus"

: >/run/dumps
keep_dumping 0x50 b &
jobs=$!
keep_dumping 0x51 c &
jobs="$jobs $!"
keep_reading "$adapter/name" "/sys/class/i2c-dev/i2c-$bus/name" &
jobs="$jobs $!"
in_turn "i2cset -y $bus 0x50 4 0x5a b" "i2cset -y $bus 0x51 8 0x1234 w" "i2cget -y $bus 0x51 8 w" \
	"i2cset -y $bus 0x52 0 1 2 3 4 s" "i2cdump -y $bus 0x52 s" &
jobs="$jobs $!"
in_turn "i2cdetect -F $bus" "i2cdetect -y -q $bus 0x4e 0x57" ": </dev/i2c-$bus" \
	"i2cget -y $bus 0x54 0" &
jobs="$jobs $!"
disrupt \
	"echo 24c02 0x54 >$adapter/new_device" \
	"dd if=$adapter/$bus-0054/eeprom bs=16 count=1 status=none" \
	"echo 0x54 >$adapter/delete_device"
wait_for 15 test -s /run/dumps
# shellcheck disable=SC2086 # one argument for each job
stop_jobs $jobs

[ -s /run/dumps ] || fail "no EEPROM could be read"
echo "i2c: read $(($(wc -l </run/dumps) * 32)) bytes"
