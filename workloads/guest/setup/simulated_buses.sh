# shellcheck shell=sh
# Devices on buses that the kernel simulates: I2C clients on i2c-stub, and USB gadgets on dummy_hcd.

gadget_functions=
has_i2c_client=false

# i2c_client NAME: two chips of that name, whose registers are plain memory. If the driver refuses
# them, the next call tries another name.
i2c_client() {
	! $has_i2c_client || return 0
	modprobe i2c-stub chip_addr=0x50,0x58 || fail "this kernel has no i2c-stub"
	adapter=$(dirname "$(grep -l 'SMBus stub' /sys/bus/i2c/devices/*/name)")
	echo "$1 0x50" >"$adapter/new_device"
	if [ -n "$(exercise-survey driven "$LOCKGAP_MODULE")" ]; then
		has_i2c_client=true
		meanwhile "echo $1 0x58 >$adapter/new_device" "sleep 1" "echo 0x58 >$adapter/delete_device"
	else
		echo 0x50 >"$adapter/delete_device"
	fi
}

# gadget FUNCTION: adds it to the gadget that goes on the first device controller.
gadget() {
	gadget_functions="$gadget_functions $1"
}
