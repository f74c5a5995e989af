#!/bin/sh
# tree.sh LOCKGAP KERNEL: scans parts of Debian's source, which must stay as it is.
# shellcheck source=test/cli/common.sh
. "$(dirname "$0")/../../cli/common.sh"

source=$("$lockgap" fetch --kernel "$2" --format json | jq -r .source)
offends() {
	jq -e "any(.findings[]; .variable == \"$1\" and any(.accesses[0].call_path[]; .function == \"$2\"))" \
		out >/dev/null
}

# A copy made of links, in which one callback has lost its locking, and which was configured before.
cp -as "$source" "my linux"
touch "my linux/.config"
fan=drivers/hwmon/gpio-fan.c
rm "my linux/$fan"
# Only some stable releases lock the shutdown callback, so it is given its lock in all.
sed -e '/^static int gpio_fan_set_cur_state/,/^}/{/mutex_/d}' -e '/^static void gpio_fan_shutdown/,/^}/{
	/mutex_/d
	s/set_fan_speed.*/{ mutex_lock(\&fan_data->lock); & mutex_unlock(\&fan_data->lock); }/
}' "$source/$fan" >"my linux/$fan"
touch before

expect 1 scan --source "my linux" $fan drivers/gpu/drm/scheduler --format json
report_has '.complete'
offends gpio_fan_data.speed_index gpio_fan_set_cur_state || fail "the lost lock was missed"
offends drm_sched_entity.priority drm_sched_entity_init && fail "initialisation was reported"
[ -z "$(find "my linux" "$source" -newer before -print -quit)" ] || fail "the tree was written to"

ln -sf "$source/$fan" "my linux/$fan"
expect "0 1" scan --source "my linux" "my linux/$fan" drivers/gpu/drm/scheduler --format json
offends gpio_fan_data.speed_index gpio_fan_set_cur_state && fail "the locked callback was reported"

# The second is only a part of the first.
expect "0 1" scan --source "my linux" sound/core/hwdep.c sound/core/hwdep_compat.c --format json
report_has '.complete and .stats.files == 1'

refuses "there is no 'drivers/absent'" scan --source "my linux" drivers/absent
refuses "there is no C file under" scan --source "my linux" LICENSES
refuses "needs the paths" scan --source "my linux"

# All of it is for another processor.
expect 3 scan --source "my linux" drivers/s390/virtio --format json
report_has '.stats.files == 0 and any(.incomplete_because[]; . == "no file was scanned")'
expect 3 scan --source "my linux" drivers/s390/virtio lib/bcd.c
contains out "Incomplete: drivers/s390/virtio/virtio_ccw.c was skipped"

rm "my linux/drivers/hwmon/Makefile"
{ cat "$source/drivers/hwmon/Makefile" && echo 'just words'; } >"my linux/drivers/hwmon/Makefile"
refuses "missing separator" scan --source "my linux" $fan
