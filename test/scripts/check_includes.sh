#!/bin/sh
# The check of the floors passes this tree, and fails each kind of include that it is there to stop.
# shellcheck source=test/cli/common.sh
. "$(dirname "$0")/../cli/common.sh"

root=$tests/../..
cp -r "$root/analyzer" "$root/pass" "$root/runtime-kmod" "$root/workloads" .
"$root/scripts/check-includes" . 2>err || fail "the tree does not pass"

# is_caught FILE HEADER MESSAGE
is_caught() {
	mkdir -p "${1%/*}"
	echo "#include $2" >>"$1"
	! "$root/scripts/check-includes" . 2>err || fail "$1 may include $2"
	contains err "$3"
	sed -i '$d' "$1"
}
is_caught analyzer/base/support/text.h '"analyzer/vm/qemu.h"' "may not include analyzer/vm/qemu.h"
is_caught analyzer/kernel/kernel.cpp '"../cli/options.h"' "may not include analyzer/cli/options.h"
is_caught analyzer/engines/scan/scan.cpp '<analyzer/engines/trace/analyze.h>' "may not include"
is_caught analyzer/engines/trace/detect/races.cpp '"analyzer/base/support/files.h"' "may not include"
is_caught pass/summarize/steps.cpp '"pass/instrument/hooks.h"' "may not include"
is_caught pass/common/notes.cpp '"analyzer/kernel/kernel.h"' "may not include"
is_caught workloads/guest/exercisers/wifi/main.cpp '"analyzer/base/support/text.h"' "may not include"
is_caught runtime-kmod/tables/clock.c '"../hooks/context.h"' "may not include runtime-kmod/hooks/context.h"
is_caught runtime-kmod/hooks/context.c '"order.h"' "loop"
is_caught analyzer/attic/old.cpp '"analyzer/base/support/text.h"' "has no floor"
