# shellcheck shell=sh
# Devices that are made through a control node, and that have a process for their hardware.

servers=

# serve WHAT [ARGUMENT...]: starts one of the servers of exercise-server, and waits for its devices.
serve() {
	rm -f /run/server
	mkfifo /run/server
	exercise-server 1000000000 "$@" >/run/server &
	servers="$servers $!"
	read -r _ </run/server || fail "the server for $1 did not start"
}

# hid_device PATTERN: one whose bus, vendor and product fit a pattern such as b0003g*v0000046Dp*.
hid_device() {
	# shellcheck disable=SC2046 # three numbers
	serve hid $(echo "$1" | sed 's/^b\*/b3/; s/\*/1/g; s/g[^v]*//; s/[bvp]/ /g')
}

# line_discipline NUMBER
line_discipline() {
	serve line "$1"
	# shellcheck disable=SC2046 # one argument for each interface
	set -- $(names net)
	# AX.25, which is type 3, carries no IP until its stations have call signs.
	if [ $# -eq 2 ] && [ "$(cat "/sys/class/net/$1/type")" != 3 ]; then
		use_network_library
		ip link set "$1" name local0 mtu 1500 && ip link set "$2" name peer0 mtu 1500
	fi
}

# loop0 is on a file. loop1 is on loop2, since a file in memory allows no direct I/O.
loop_devices() {
	require_programs losetup
	truncate -s 16M /run/image0 /run/image2 /run/image3
	finally "losetup --detach-all"
	{
		losetup /dev/loop0 /run/image0 && losetup /dev/loop2 /run/image2 &&
			losetup --direct-io=on /dev/loop1 /dev/loop2
	} || fail "cannot attach the loop devices"
	meanwhile "losetup --offset 4096 --sizelimit 8M --partscan /dev/loop20 /run/image3" "losetup --list" \
		"losetup --set-capacity /dev/loop0" "losetup --direct-io=off /dev/loop1" \
		"losetup --sector-size 4096 /dev/loop0" "losetup --detach /dev/loop20" "losetup --find" \
		"losetup --direct-io=on /dev/loop1" "losetup --sector-size 512 /dev/loop0"
}

# Two controllers within range of each other.
bluetooth_controllers() {
	require_programs btvirt
	btvirt -l2 >/dev/null &
	jobs="$jobs $!"
	wait_for "${patience:?}" test -e /sys/class/bluetooth/hci1 || fail "btvirt made no controllers"
}
