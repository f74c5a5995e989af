#!/bin/sh
# --since shows what a patch has made worse or mended, and only reads the checkout.
# shellcheck source=test/cli/common.sh
. "$(dirname "$0")/../../cli/common.sh"

commit() {
	git -C "my repo" add -A
	git -C "my repo" -c user.name=test -c user.email=test@example.org commit -qm "$1"
}
state() {
	find "my repo" -type f -exec sha256sum {} + | sort
}
since() {
	state >before
	expect "$1" scan "$meter" --since HEAD --format json --threshold "${2:-0.4}"
	state | cmp - before || fail "the checkout was changed"
}
undo() {
	git -C "my repo" reset -q --hard
	git -C "my repo" clean -qfd
}

meter="my repo/meter"
git init -q "my repo"
cp -r "$tests/../../project/meter" "$meter"
refuses "git finds no revision 'HEAD'" scan "$meter" --since HEAD
commit first
since 0
report_has '.stats.unchanged == 2 and .since == {revision: "HEAD", fixed: [], never_ran: []}'

# No rule holds at this threshold.
sed -i '/^static int meter_read/,/^}/{/spin_/d}' "$meter/meter.c"
since 1 0.9
report_has '[.findings[] | .accesses[0].function, .missing_lock, .lost_lock] == ["meter_read", "meter.lock", true]'
expect 1 scan "$meter" --since HEAD --format sarif
report_has '.runs[0].results[0].locations[0].physicalLocation.artifactLocation.uri == "meter/meter.c"'
undo

sed -i 's/^\tm->level = 0;/\tspin_lock(\&m->lock);\n&\n\tspin_unlock(\&m->lock);/' "$meter/meter.c"
since 0
report_has '[.since.fixed[].accesses[0].function] == ["meter_clear"]'
undo

sed -i 's/^\treturn sprintf/\tm->level++;\n&/' "$meter/meter.c"
since 1
report_has '[.findings[].accesses[0] | .function, .kind] == ["meter_read", "write"]'
undo

# A function is renamed, a helper is taken out of another, and the file gets a new name.
sed -i 's/meter_calibrate/meter_adjust/; s/^\tm->level = 0;/\tmeter_zero(m);/
	s/^static int meter_clear/static void meter_zero(struct meter *m)\n{\n\tm->level = 0;\n}\n\n&/' "$meter/meter.c"
since 0
report_has '.since.fixed == []'
mv "$meter/meter.c" "$meter/gauge.c"
sed -i 's/meter\.o/gauge.o/' "$meter/Kbuild"
since 0
report_has '.complete and .since.fixed == []'
undo

# The lock goes in a header.
printf '#define take(m) spin_lock(&(m)->lock)\n#define give(m) spin_unlock(&(m)->lock)\n' >"$meter/locks.h"
sed -i '/^static int meter_read/,/^}/{s/spin_lock(.*)/take(m)/; s/spin_unlock(.*)/give(m)/}
	s/^#include <linux\/module.h>/&\n#include "locks.h"/' "$meter/meter.c"
since 0
commit second
sed -i 's/ spin_.*//' "$meter/locks.h"
since 1
report_has '[.findings[].accesses[0].function] == ["meter_read"]'
undo

# A section that holds only a call, or only what is atomic anyway, may go with its code, and not without.
cat >>"$meter/meter.c" <<'END'
void elsewhere(int *level);
void meter_call(struct meter *m);
void meter_flag(struct meter *m);
void meter_call(struct meter *m)
{
	spin_lock(&m->lock);
	elsewhere(&m->level);
	spin_unlock(&m->lock);
}
void meter_flag(struct meter *m)
{
	spin_lock(&m->lock);
	WRITE_ONCE(m->level, 1);
	spin_unlock(&m->lock);
}
END
commit third
for function in meter_call meter_flag; do
	sed -i "/^void $function(.*)$/,/^}/{/spin_/d}" "$meter/meter.c"
	since 1
	report_has "[.findings[] | .variable, .accesses[0].function, .lost_lock] == [\"meter.level\", \"$function\", true]"
	sed -i "/^void $function(.*)$/,/^}/{/level/d}" "$meter/meter.c"
	since 0
	undo
done
