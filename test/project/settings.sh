#!/bin/sh
# lockgap.toml gives defaults and suppressions, and each mistake in it is named with its line.
# shellcheck source=test/cli/common.sh
. "$(dirname "$0")/../cli/common.sh"

cp -r "$tests/meter" meter
settings() {
	printf '%s\n' 'format = 1' "$@" >meter/lockgap.toml
}

settings 'threshold = 0.4'
expect 1 scan meter --format json
report_has '.findings | length == 2'
expect 0 scan meter --threshold 0.6
expect 0 rules meter
contains out "meter.level needs meter.lock"

settings 'threshold = 0.4' '[[suppress]]' 'function = "*_calibrate"' 'reason = "factory use only"' \
	'[[suppress]]' 'field = "meter.gone"' 'reason = "removed long ago"'
expect 1 scan meter --format json
report_has '[.findings[].accesses[0].function] == ["meter_clear"] and .stats.suppressed == 1'
contains err "meter/lockgap.toml:6: warning: this suppression matches nothing"

# As saved on Windows.
printf '\357\273\277format = 1\r\nthreshold = 0.4\r\n[[suppress]]\r\nfile = "meter.c"\r\nreason = "old"\r\n' \
	>meter/lockgap.toml
expect 0 scan meter
contains out "2 suppressed"

mistake() {
	settings "$1"
	refuses "meter/lockgap.toml:2: $2" check meter
}
mistake 'duraton = 5' "unknown key 'duraton'"
mistake 'duration = 0' "--duration: '0' is not a whole number"
mistake 'duration = "long"' "'duration' must be a number"
mistake 'threshold = 60' "--threshold: '60' is not a number from 0 to 1"
mistake 'kernel = 6.10' "'kernel' must be a string"
mistake 'kernel = "newest"' "'newest' is not a series such as 6.12, latest, host or a folder"
mistake 'profile = "e101"' "there is no profile named 'e101'"
mistake 'workload = "absent.sh"' "there is no file"
mistake 'baseline = "absent.toml"' "there is no file"
mistake 'all = "yes"' "'all' must be true or false"
mistake 'module-param = "debug=1"' "'module-param' must be a list of strings"
mistake '[suppress]' "each entry must begin with [[suppress]]"
mistake 'cpus = ' "Error while parsing"

settings
refuses "cannot read absent.toml" scan meter --baseline absent.toml
refuses "cannot write a baseline to absent/known.toml" check meter --write-baseline absent/known.toml
refuses "meter.c is not a report that can be read" report meter/meter.c
