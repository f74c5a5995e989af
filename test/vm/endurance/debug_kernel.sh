#!/bin/sh
# Under lockdep, KASAN, kmemleak and DEBUG_ATOMIC_SLEEP, nothing complains about the runtime.
# shellcheck source=test/vm/endurance/common.sh
. "$(dirname "$0")/common.sh"

kernel=$(LOCKGAP=$lockgap "$tests/../../../scripts/build-kernel" debug)

# Each checker works on a module that lockgap built, and a complaint makes the run incomplete.
expect 3 run "$tests/culprit" --kernel "$kernel" --workload "$tests/guest/checked.sh" \
	--duration 300 -o run --format json
report_has 'any(.incomplete_because[]; contains("possible circular locking"))'
guest_said "BUG: sleeping function called from invalid context"
guest_said "BUG: KASAN: use-after-free"
guest_said "unreferenced object"

endures 1 e100 --kernel "$kernel" --workload "$tests/guest/checked.sh" --duration 300
guest_said "ethernet: moved"
guest_said "kmemleak found 0 leaks"
guest_said "lockdep is still on"
found_e100_race

# The twins reach the hooks that e100 does not.
for twins in locks ordering ownership; do
	sh "$tests/../twins/check.sh" "$lockgap" $twins "$kernel" || fail "the $twins twins"
done

# These stall the most. What the stalls settle depends on a speed that this kernel lacks.
proof=$tests/../twins/proof
endures 1 "$proof" --kernel "$kernel" --workload "$proof/workload.sh" --duration 10
report_has '.stats.stalls > 0 and any(.findings[]; .proof == "witnessed")'
