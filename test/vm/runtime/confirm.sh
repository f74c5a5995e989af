#!/bin/sh
# --confirm catches a race in the act; without it the same race is never called witnessed.
# shellcheck source=test/cli/common.sh
. "$(dirname "$0")/../../cli/common.sh"

expect 1 run "$tests/../../cli/modules/counter" --duration 3 --confirm --format json
report_has '.complete and (.logs | length) == 2'
report_has 'any(.findings[]; .variable == "tally.count" and .evidence == "witnessed")'

expect 1 analyze "$(jq -r '.logs[0]' out)" --format json
report_has 'all(.findings[]; .evidence != "witnessed")'
