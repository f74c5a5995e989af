# shellcheck shell=sh
# I2C adapters, with i2c-tools. QEMU's PC has EEPROMs from address 0x50 on.
# shellcheck disable=SC2016 # for on_each

i2c_adapter_prepare() {
	modprobe -q i2c-dev
}

i2c_adapter_work() {
	on_each i2c_adapter 'i2cdump -f -y -r 0-15 ${name#i2c-} 0x50 b' 'i2cdump -f -y -r 0-15 ${name#i2c-} 0x50 c' \
		'i2cdump -f -y -r 0-31 ${name#i2c-} 0x50 i' 'i2cget -f -y ${name#i2c-} 0x50 8 w' &
	on_each i2c_adapter 'i2cset -f -y ${name#i2c-} 0x50 0xf4 0x5a b' 'i2cset -f -y ${name#i2c-} 0x50 0xf8 0x1234 w' \
		'i2cset -f -y ${name#i2c-} 0x50 0xf0 1 2 3 s' 'i2cget -f -y ${name#i2c-} 0x50 0xf0 s' \
		'i2ctransfer -f -y ${name#i2c-} w1@0x50 0 r4' &
	on_each i2c_adapter 'i2cdetect -F ${name#i2c-}' 'i2cdetect -y -q ${name#i2c-} 0x4e 0x57'
}
