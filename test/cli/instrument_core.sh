#!/bin/sh
# A stock module still links to a core module that was rebuilt instrumented.
# shellcheck source=test/cli/common.sh
. "$(dirname "$0")/common.sh"

# snd-intel8x0 needs the stock snd-ac97-codec, which needs snd-pcm.
for kernel in 6.1 6.12; do
	expect "0 1" run snd-intel8x0 --instrument snd-pcm --kernel $kernel --duration 3 -o "kept-$kernel"
	[ -s "kept-$kernel/snd-pcm.ko" ] || fail "snd-pcm was not built"
done
