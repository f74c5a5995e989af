#!/bin/sh
# judge.sh LOCKGAP SET: runs the set's drivers again, and holds what is drawn against its verdicts.
# shellcheck source=test/cli/common.sh
. "$(dirname "$0")/../../cli/common.sh"

sh "$tests/draw.sh" "$lockgap" "$2" runs
awk -f "$tests/../score.awk" "$tests/$2/verdicts.tsv" runs/drawn.tsv
