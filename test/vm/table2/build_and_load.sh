#!/bin/sh
# build_and_load.sh LOCKGAP PROFILE KERNEL: the driver builds without a warning, loads and unloads.
# shellcheck source=test/cli/common.sh
. "$(dirname "$0")/../../cli/common.sh"

cat >loaded.sh <<'END'
grep "^lockgap .*$LOCKGAP_MODULE," /proc/modules && echo "uses the runtime"
END
# Without its hardware a driver does little or nothing, which makes the report incomplete.
expect "0 3" run "$2" --kernel "$3" --workload loaded.sh -o kept
[ ! -s kept/build.log ] || fail "the build warned: $(cat kept/build.log)"
contains kept/console.txt "uses the runtime"
! grep -q -e "the guest" -e "could not unload" err || fail "the guest had trouble"
