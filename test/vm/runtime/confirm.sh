#!/bin/sh
# A run catches a race in the act by default, and never says so without stalls. --confirm boots
# again only for what is still open.
# shellcheck source=test/cli/common.sh
. "$(dirname "$0")/../../cli/common.sh"

counter=$tests/../../cli/modules/counter
expect 1 run "$counter" --duration 3 --confirm --format json
report_has '.complete and (.logs | length) == 1 and .blind_spots == []'
report_has '[.findings[] | .variable, .evidence, .proof] == ["tally.count", "witnessed", "witnessed"]'

expect 1 run "$counter" --duration 1 --confirm --runtime-param linger_us=0 --runtime-param observe=0 --format json
report_has '.complete and (.logs | length) == 2 and .stats.stalls == 0'
report_has 'all(.findings[]; .evidence != "witnessed" and .proof == null)'
report_has '[.blind_spots[].kind] == ["unobserved-locks"]'
