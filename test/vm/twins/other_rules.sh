#!/bin/sh
# With V4L2's promises of locks deleted, its safe twins stay silent, as the run sees the real locks.
# A promise that the core does not keep is reported, and hides no race.
# shellcheck source=test/cli/common.sh
. "$(dirname "$0")/../../cli/common.sh"

mkdir rules
sed -E 's/"(is serialised by|holds|may hold|takes turns on) [^"]*"/"holds nothing else"/g' \
	"$tests/../../../analyzer/base/knowledge/rules/media.toml" >rules/media.toml
cat >rules/wrong.toml <<'END'
format = 1
[[callback]]
names = ["net_device_ops.ndo_get_stats64"]
because = "net/core/dev.c: dev_get_stats"
does = ["holds 'rtnl'@rtnl_mutex"]
END

expect 1 run "$tests/core" --duration 6 --workload "$tests/core/workload.sh" --knowledge rules --all --format json
report_has '.complete and all(.findings[]; .variable | startswith("camera.safe") | not)'
report_has 'any(.findings[]; .variable == "camera.racy_after_unlock" and
	any(.accesses[]; .function == "camera_log_status" and .locks == [] and .observed_locks != []))'
report_has '[.blind_spots[] | select(.kind == "wrong-rule") | .subject] == ["net_device_ops.ndo_get_stats64"]'
report_has 'any(.findings[]; .variable == "nic.racy_in_stats" and .hidden_by_default == null)'
