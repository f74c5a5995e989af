#!/bin/sh
# The kernel's functions keep their meaning when their bodies are in the scan.
# shellcheck source=test/cli/common.sh
. "$(dirname "$0")/../../cli/common.sh"
# shellcheck source=test/vm/mutation/tree.sh
. "$tests/../../vm/mutation/tree.sh"

driver=drivers/life
mkdir "$tree/$driver"
cp "$tests/patterns/life_cycle.c" "$tests/patterns/patterns.h" "$tree/$driver"
echo 'obj-m := life_cycle.o' >"$tree/$driver/Makefile"

expect 1 scan --source "$tree" $driver kernel/irq/manage.c net/core/dev.c --format json
report_has '.stats.files == 3 and ([.findings[].variable | select(startswith("life."))] | unique ==
	["life.racy_after_request_irq", "life.racy_before_free_irq", "life.racy_in_helper_of_init"])'
