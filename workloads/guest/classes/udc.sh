# shellcheck shell=sh
# USB device controllers. One gets a gadget, whose host is this machine if the controller is dummy_hcd.

gadget_folder=/sys/kernel/config/usb_gadget/lockgap

# Most functions work as they come.
configure_function() {
	case $1 in
	mass_storage)
		truncate -s 16M /run/gadget-disk
		echo /run/gadget-disk >"$2/lun.0/file"
		;;
	hid)
		# Eight bytes of the vendor's in each direction.
		printf '\6\0\377\11\1\241\1\25\0\46\377\0\165\10\225\10\11\1\201\2\11\1\221\2\300' >"$2/report_desc"
		echo 8 >"$2/report_length"
		;;
	esac
}

udc_prepare() {
	modprobe libcomposite && mount_configfs
	overlook "${gadget_folder%/*}"
	mkdir -p $gadget_folder/configs/only.1 || return
	echo 0x1d6b >$gadget_folder/idVendor
	echo 0x0104 >$gadget_folder/idProduct
	for function in ${gadget_functions:-acm mass_storage}; do
		folder=$gadget_folder/functions/$function.0
		mkdir "$folder" && configure_function "$function" "$folder"
		ln -s "$folder" $gadget_folder/configs/only.1
	done
	names udc | head -n 1 >$gadget_folder/UDC
	settle 30
}

udc_work() {
	in_turn "cat $gadget_folder/functions/*/*" "cat $gadget_folder/functions/*/*/*" "sleep 1"
}

udc_reset() {
	for controller in $(folders udc); do
		echo disconnect >"$controller/soft_connect"
		echo connect >"$controller/soft_connect"
	done
}

udc_mend() {
	echo >$gadget_folder/UDC
	names udc | head -n 1 >$gadget_folder/UDC
}

udc_leave() {
	echo >$gadget_folder/UDC
	rm $gadget_folder/configs/only.1/*.0
	rmdir $gadget_folder/functions/* $gadget_folder/configs/only.1 $gadget_folder
} 2>/dev/null
