#!/bin/sh
# lockgap's ethernet.sh, once both USB adapters have been enumerated.

# shellcheck source=../../../../workloads/guest/lib/common.sh
. /lockgap/lib/common.sh

wait_for 20 test -e /sys/class/net/usb1 -o -e /sys/class/net/eth1 ||
	fail "$LOCKGAP_MODULE made fewer than two interfaces"
exec sh /lockgap/ethernet.sh
