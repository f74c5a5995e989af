#!/bin/sh
# The drivers of the disk that usually holds the log can be under test themselves.
# shellcheck source=test/cli/common.sh
. "$(dirname "$0")/../../cli/common.sh"

for module in virtio_blk virtio_pci; do
	expect "0 1" run $module --duration 6 --format json -o kept
	report_has ".complete and .coverage[0].module == \"$module\""
	contains kept/console.txt "block: moved"
done
refuses "each is missing or under test" run virtio_blk --instrument nvme
