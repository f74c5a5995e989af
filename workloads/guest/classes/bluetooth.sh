# shellcheck shell=sh
# Bluetooth controllers, with BlueZ's tools. Each answers the others' pages.
# shellcheck disable=SC2016 # for on_each

ping_others() {
	for address in $(hcitool dev | awk -v own="$1" 'NR > 1 && $1 != own { print $2 }'); do
		timeout 2 l2ping -i "$1" -c 20 -d 0 "$address"
	done
}

bluetooth_work() {
	on_each bluetooth 'hciconfig $name up piscan' 'hciconfig $name name && : >/run/bluetooth-answered' \
		'ping_others $name' &
	on_each bluetooth 'hciconfig -a $name' 'hciconfig $name name lockgap' 'hcitool -i $name con' \
		'timeout 1 hcitool -i $name inq --length=1'
}

bluetooth_reset() {
	for name in $(names bluetooth); do
		hciconfig "$name" reset
	done
}

bluetooth_check() {
	[ -e /run/bluetooth-answered ] || fail "no Bluetooth controller answered"
	echo "bluetooth: the controllers answered"
}
