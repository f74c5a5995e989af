#!/bin/sh
# Runs the Ethernet workload on both drivers at once, each with a network and a /run of its own.
# shellcheck source=workloads/guest/lib/common.sh
. /lockgap/lib/common.sh

exercise() {
	export LOCKGAP_MODULE="$1"
	: >"/tmp/$1"
	unshare --net="/tmp/$1" ip link set lo up || return
	for interface in /sys/class/net/*; do
		if is_driven_by_module "$interface/device"; then
			ip link set "${interface##*/}" netns "/tmp/$1" || return
		fi
	done
	nsenter --net="/tmp/$1" unshare --mount sh -c \
		'mount -t sysfs sysfs /sys && mount -t tmpfs tmpfs /run && sh /lockgap/ethernet.sh'
}

exercise e100 &
first=$!
exercise e1000e &
wait $! || fail "the workload of e1000e failed"
wait $first || fail "the workload of e100 failed"
echo "both drivers moved traffic"
