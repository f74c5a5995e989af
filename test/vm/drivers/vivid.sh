#!/bin/sh
# vivid has nearly every V4L2 ioctl. Their rules call into the core, so a wrong argument would crash.
# shellcheck source=test/cli/common.sh
. "$(dirname "$0")/../../cli/common.sh"

for kernel in 6.1 6.12; do
	expect "0 1" run "$tests/vivid.toml" --kernel $kernel --format json
	# Its own race with the clock may make the kernel print a stack.
	report_has 'all(.crashes[]; .kind != "oops") and all(.blind_spots[]; .kind != "wrong-rule")'
	report_has 'all(.coverage[].entry_points_never_run[]; .function != "vidioc_subscribe_event")'
done
