#!/bin/sh
# lockgap's own rules fit both kernels, a rename fails loudly, and a user's rule needs no rebuild.
# shellcheck source=test/cli/common.sh
. "$(dirname "$0")/common.sh"

for kernel in 6.1 6.12; do
	expect 0 knowledge --kernel $kernel --format json
	report_has '.misfits == [] and .rules > 300 and .names > 1500'
done

# The fixture of version 1 adds its two rules.
own_rules=$(jq .rules out)
expect 0 knowledge --kernel 6.12 --knowledge "$tests/../formats/knowledge-1" --format json
report_has ".rules == $own_rules + 2"

mkdir "my rules" bus
cat >"my rules/renamed.toml" <<'END'
format = 1
[[call]]
names = ["napi_enable_all"]
does = ["locks $0/net_device.no_such_lock"]
[[callback]]
names = ["net_device_ops.ndo_open"]
because = "net/core/dev.c: dev_open_wide"
does = []
END
expect 1 knowledge --knowledge "my rules"
contains out "renamed.toml:3: no function or global napi_enable_all"
contains out "renamed.toml:4: no member net_device.no_such_lock"
contains out "renamed.toml:7: the source has no net/core/dev.c: dev_open_wide"

sed -i 's/locks/lokcs/' "my rules/renamed.toml"
refuses "renamed.toml:4: expected a verb" knowledge --knowledge "my rules"
refuses "renamed.toml:4: expected a verb" run "$(module counter)" --knowledge "my rules"
refuses "renamed.toml:4: expected a verb" scan "$(module counter)" --knowledge "my rules"
refuses "not a folder with .toml files" knowledge --knowledge bus
rm "my rules/renamed.toml"

# No rule of lockgap's own knows the lock for rescanning PCI.
echo "obj-m := bus.o" >bus/Kbuild
cat >bus/bus.c <<'END'
#include <linux/pci.h>
#include <linux/module.h>
struct screen { int row; };
void up_row(struct screen *s) { pci_lock_rescan_remove(); s->row--; pci_unlock_rescan_remove(); }
void down_row(struct screen *s) { pci_lock_rescan_remove(); s->row++; pci_unlock_rescan_remove(); }
void home_row(struct screen *s) { pci_lock_rescan_remove(); s->row = 0; pci_unlock_rescan_remove(); }
void last_row(struct screen *s) { pci_lock_rescan_remove(); s->row = 24; pci_unlock_rescan_remove(); }
void skip_row(struct screen *s) { s->row += 2; }
MODULE_LICENSE("GPL");
END
cat >"my rules/rescan.toml" <<'END'
format = 1
headers = ["linux/pci.h"]
[[call]]
names = ["pci_lock_rescan_remove"]
does = ["locks 'rescan_lock'"]
[[call]]
names = ["pci_unlock_rescan_remove"]
does = ["unlocks 'rescan_lock'"]
END
expect 0 scan bus --all
printf 'format = 1\nknowledge = "../my rules"\n' >bus/lockgap.toml
expect 1 scan bus --all --format json
report_has '[.findings[] | .variable, .missing_lock, .accesses[0].function] == ["screen.row", "rescan_lock", "skip_row"]'
