#!/bin/sh
# profile.sh LOCKGAP PROFILE: both engines get through a stock driver, and give one report.
# shellcheck source=test/cli/common.sh
. "$(dirname "$0")/../../cli/common.sh"

expect "0 1" check "$2" --format json
# A race that is found may also strike: hwsim's on its radio's state makes mac80211 warn.
report_has '.incomplete_because | all(contains("the guest kernel warned") and (contains("lockgap") | not))'
report_has '.stats.files > 0 and .stats.accesses > 0'
report_has 'all(.findings[]; (.evidence == "static") == (.code_ran != null))'
