#!/bin/sh
# A module with no exit function stays loaded, and so does the runtime. The log is whole anyway.
# shellcheck source=test/cli/common.sh
. "$(dirname "$0")/../../cli/common.sh"

cp -r "$tests/gauge" .
sed -i 's/^module_pci_driver(/builtin_pci_driver(/' gauge/gauge.c
expect 1 run gauge/ --duration 3 --format json -o kept
report_has '.complete and ([.findings[].variable] | unique == ["gauge.racy_level"])'
