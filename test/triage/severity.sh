#!/bin/sh
# Draws findings of the drivers that were set aside again, and holds them against their verdicts.
# shellcheck source=test/cli/common.sh
. "$(dirname "$0")/../cli/common.sh"

"$tests/draw.sh" "$lockgap" reports
awk -f "$tests/score.awk" "$tests/verdicts.tsv" reports/drawn.tsv
