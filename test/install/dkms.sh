#!/bin/sh
# DKMS builds the runtime with the kernel's own compiler, and that one records an instrumented driver.
# shellcheck source=test/cli/common.sh
. "$(dirname "$0")/../cli/common.sh"

expect 0 fetch --format json
release=$(jq -r .release out)
# Kbuild takes no spaces in paths.
cp -a "$(jq -r .headers out)/../.." usr
expect 0 --version
version=$(cut -d ' ' -f 2 out)
mkdir sources state
cp -r "${lockgap%/*}/../lib/lockgap/runtime-kmod" "sources/lockgap-$version"
PATH=$PATH:/usr/sbin dkms build "lockgap/$version" -k "$release" --no-depmod --sourcetree "$scratch/sources" \
	--dkmstree "$scratch/state" --kernelsourcedir "$scratch/usr/src/linux-headers-$release" >out 2>err ||
	fail "DKMS cannot build the runtime: $(cat state/lockgap/*/build/make.log)"

sh "$tests/../cli/by_hand.sh" "$lockgap" "$scratch/state/lockgap/$version/$release"/*/module/lockgap.ko
