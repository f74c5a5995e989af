#!/bin/sh
# Spaces in every path, stale objects, and two commands at once on a cold build cache.
# shellcheck source=test/cli/common.sh
. "$(dirname "$0")/common.sh"

expect 0 fetch --format json
kernel=$(dirname "$(dirname "$(jq -r .image out)")")
export XDG_CACHE_HOME="$scratch/my cache, really"
copy=$XDG_CACHE_HOME/lockgap/kernels/6.1
mkdir -p "$copy" "my tools/bin" "my tools/lib"
cp -a "$kernel/." "$copy"
cp "$lockgap" "my tools/bin"
cp -a "$(dirname "$lockgap")/../lib/lockgap" "my tools/lib"
lockgap="$scratch/my tools/bin/lockgap"

cp -r "$(module counter)" "my driver"
echo stale >"my driver/counter.o"
describe() {
	find "my driver" -printf '%p %s %T@\n'
}
before=$(describe)

"$lockgap" build "my driver" --kernel 6.1 >other.out 2>&1 &
other=$!
expect 1 run "my driver" --duration 2 --unfold
wait $other || fail "the other command failed: $(cat other.out)"
contains out "tally.count"
contains out "shared->count++"
[ "$(cat err other.out | grep -c 'building the runtime')" -eq 1 ] || fail "the runtime was not built once"
[ "$(describe)" = "$before" ] || fail "the user's directory changed"

expect 0 build "my driver" --kernel 6.1
! grep -q building err || fail "an unchanged driver was built again"
echo '/* edited */' >>"my driver/counter.c"
expect 0 build "my driver" --kernel 6.1
contains err "building my driver"
