#!/bin/sh
# out_of_tree.sh LOCKGAP NAME: Debian's package NAME-dkms goes through build, scan and run unedited.
# shellcheck source=test/cli/common.sh
. "$(dirname "$0")/../cli/common.sh"

name=$2
apt-get download "$name-dkms" >out 2>err || fail "cannot download $name-dkms"
dpkg-deb --extract ./*.deb package
cp -a package untouched
driver=$(echo "package/usr/src/$name"-*)

expect 0 build "$driver" --kernel 6.1 -o built
readelf --sections --wide "built/$name.ko" >sections
contains sections .comment.lockgap

expect "0 1" scan "$driver" --format json
report_has '.complete and .stats.functions > 50'

# Reading each attribute of its devices is enough to enter a driver.
cat >workload.sh <<'END'
for file in /sys/devices/virtual/video4linux/*/* /sys/bus/dahdi_*/devices/*/* /proc/dahdi/*; do
	[ ! -f "$file" ] || cat "$file"
done >/dev/null 2>&1
sleep "$LOCKGAP_DURATION"
END
expect "0 1" run "$driver" --workload workload.sh --duration 2 --format json
report_has ".complete and any(.coverage[]; .module == \"$name\" and .functions_run > 0)"
diff -r untouched package || fail "the sources were changed"
