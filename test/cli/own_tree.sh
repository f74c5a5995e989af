#!/bin/sh
# One-line edits in a git checkout of mainline add and end a race, and the checkout is only read.
# shellcheck source=test/cli/common.sh
. "$(dirname "$0")/common.sh"

e100=drivers/net/ethernet/intel/e100.c
race='any(.findings[]; .variable == "nic.cbs_avail" and any(.accesses[]; .function == "e100_watchdog"))'

expect 0 fetch --kernel latest --format json
release=$(jq -r .release out)
cp -as "$(jq -r .source out)" "my linux"
cd "my linux"
for file in $e100 include/linux/mii.h; do
	cp --remove-destination "$(realpath "$file")" "$file"
done
git init -q
git add $e100 include/linux/mii.h
git -c user.name=test -c user.email=test@example.org commit -qm base
cd ..

sed -i 's|^\te100_update_stats(nic);|& nic->rx_over_length_errors += !nic->cbs_avail;|' "my linux/$e100"
touch before
expect 1 run e100 --source "my linux" --format json
contains err "booting Linux $release"
report_has ".complete and $race"
[ -z "$(find "my linux" -newer before -print -quit)" ] || fail "the tree was written to"

sed -i 's|nic->rx_over_length_errors += !nic->cbs_avail|scoped_guard(spinlock_irqsave, \&nic->cb_lock) &|' \
	"my linux/$e100"
echo '/* edited */' >>"my linux/include/linux/mii.h"
expect 1 run e100 --source "my linux" --format json
report_has ".complete and ($race | not)"
report_has 'any(.notes[]; contains("the edits to include/linux/mii.h had no effect"))'

echo 'int needs_the_tree(void) { return mii_is_new(); }' >>"my linux/$e100"
refuses "add --small-kernel" build e100 --source "my linux"
