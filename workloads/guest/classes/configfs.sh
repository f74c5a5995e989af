# shellcheck shell=sh
# An item that a killed exerciser has left in configfs holds its module.

configfs_leave() {
	for subsystem in $(folders configfs); do
		rmdir "$subsystem"/item*
	done 2>/dev/null
}
