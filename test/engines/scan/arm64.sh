#!/bin/sh
# Drivers that compile only for arm64 are scanned, and no file that Kbuild compiles is skipped.
# shellcheck source=test/cli/common.sh
. "$(dirname "$0")/../../cli/common.sh"

source=$("$lockgap" fetch --kernel 6.12 --format json | jq -r .source)
expect "0 1" scan --source "$source" --arch arm64 drivers/soc drivers/tty/serial --format json
report_has '.complete and .stats.files > 250'
