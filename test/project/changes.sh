#!/bin/sh
# A baseline and --since both accept old races that did not run before, and no lock that has gone.
# shellcheck source=test/cli/common.sh
. "$(dirname "$0")/../cli/common.sh"

cp -r "$tests/meter" meter
git init -q meter
git -C meter add -A
git -C meter -c user.name=test -c user.email=test@example.org commit -qm first
expect 0 run meter --duration 2 --write-baseline known.toml
contains known.toml 'format = 2'
contains known.toml '{ function = "meter_read", holding = ["meter.lock"], reads = ['

sed -i 's/clear/calibrate/' meter/exercise.sh
expect 0 run meter --duration 2 --baseline known.toml
contains out "their code locked no better when it was written: meter.level in meter_calibrate()"

# One race is fixed and one is added, on a field that the baseline lists.
git -C meter checkout -q exercise.sh
sed -i '/^static int meter_read/,/^}/{/spin_/d}
	s/^\tm->level = 0;/\tspin_lock(\&m->lock);\n&\n\tspin_unlock(\&m->lock);/
	s/strlen(value)/strlen(value) + 1/' meter/meter.c
expect 1 run meter --duration 2 --baseline known.toml --format json
report_has '[.findings[].accesses[0].function] | unique == ["meter_read"]'
report_has 'any(.notes[]; . == "the known race on meter.level in meter_clear() has gone: it holds meter.lock now")'

expect 1 check meter --duration 2 --since HEAD --format json
report_has '[.findings[].accesses[0].function] | unique == ["meter_read"]'
report_has ".since.never_ran == [{file: \"meter.c\", line: $(grep -n strlen meter/meter.c | cut -d : -f 1)}]"

# The baseline notices a lock that has gone from code that does not run.
sed -i '/cat reading/d' meter/exercise.sh
expect 1 run meter --duration 2 --baseline known.toml --format json
report_has '[.findings[] | .lost_lock, .missing_lock, .accesses[0].source] == [true, "meter.lock", "level = m->level;"]'
