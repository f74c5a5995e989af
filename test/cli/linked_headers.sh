#!/bin/sh
# Ubuntu's headers are a folder of links into a tree that all flavours share. They are still the kernel's.
# shellcheck source=test/cli/common.sh
. "$(dirname "$0")/common.sh"

expect 0 fetch --kernel 6.1 --format json
own=$(jq -r .headers out)
shared=${own%-amd64}-common
mkdir -p generic/include generic/arch/x86/include
cp -r "$own/.config" "$own/Module.symvers" generic
cp -r "$own/include" "$own/arch" generic
ln -s "$shared/Makefile" "$own/scripts" "$own/tools" generic
touch generic/Kbuild generic/modules.order
ln -s "$shared"/include/* generic/include
ln -s "$shared"/arch/x86/Makefile* generic/arch/x86
ln -s "$shared"/arch/x86/include/* generic/arch/x86/include

# Their locks and callbacks are known, and their files are named as in a kernel tree.
for kernel in 6.1 generic; do
	expect 0 build "$(module counter)" --kernel $kernel -o "built-$kernel"
	objcopy --dump-section .comment.lockgap=/dev/stdout "built-$kernel/counter.ko" /dev/null |
		jq -c '.files, .sites' >"sites-$kernel"
done
contains sites-generic '"include/linux/'
cmp sites-6.1 sites-generic || fail "the two kinds of headers give different sites"
