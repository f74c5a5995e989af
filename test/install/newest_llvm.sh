#!/bin/sh
# The plugins build against the newest LLVM of packages.txt, and find the same races with it.
# shellcheck source=test/cli/common.sh
. "$(dirname "$0")/../cli/common.sh"

root=$tests/../..
newest=$(sed -n 's/^llvm-\([0-9]*\)-dev$/\1/p' "$root/scripts/packages.txt" | sort -n | tail -n 1)
cmake -S "$root" -B build -G Ninja -DLLVM_MAJOR="$newest" >out
cmake --build build --target lockgap_pass lockgap_scan_pass >out || fail "the plugins do not build"

mkdir newest
cp -r "${lockgap%/*}" "${lockgap%/*}/../lib" newest
cp build/lib/lockgap/*.so build/lib/lockgap/llvm-version newest/lib/lockgap
lockgap=$scratch/newest/bin/lockgap
expect 0 doctor
contains out "clang-$newest"
sh "$tests/../engines/scan/patterns.sh" "$lockgap" 6.12
expect 1 run e100 --kernel 6.12 --format json
report_has 'any(.findings[]; .variable == "nic.flags")'
