#!/bin/sh
# judge.sh LOCKGAP: draws findings of the folders that were set aside again, and holds them against their verdicts.
# shellcheck source=test/cli/common.sh
. "$(dirname "$0")/../../../cli/common.sh"

"$tests/draw.sh" "$lockgap" aside reports
awk -v percent=10 -f "$tests/../../../vm/score.awk" "$tests/aside/verdicts.tsv" reports/drawn.tsv
