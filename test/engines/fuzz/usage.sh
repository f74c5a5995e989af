#!/bin/sh
# A bad reproducer or corpus is refused before anything is fetched or built, and is left as it was.
# shellcheck source=test/cli/common.sh
. "$(dirname "$0")/../../cli/common.sh"

export XDG_CACHE_HOME="$scratch/cache"

refuses "TARGET is required" fuzz
refuses "whole number" fuzz tun --seed -1
refuses "excludes" fuzz tun --blind --corpus corpus.toml
refuses "cannot keep a corpus in ." fuzz tun --corpus .
refuses "cannot keep a corpus in absent/corpus.toml" fuzz tun --corpus absent/corpus.toml
echo "my notes" >notes.txt
refuses "notes.txt:1" fuzz tun --corpus notes.txt
contains notes.txt "my notes"

refuses "cannot read absent.toml" run tun --replay absent.toml
echo "format = 1" >empty.toml
refuses "empty.toml has no actions" run tun --replay empty.toml
echo "format = 2" >newer.toml
refuses "newer.toml" run tun --replay newer.toml
printf 'format = 1\n[[program]]\nactions = [\n  { do = "jump" },\n]\n' >typo.toml
refuses "typo.toml:4: 'do' must be one of open, close" run tun --replay typo.toml
truncate -s 1T huge.toml
refuses "the limit for a reproducer or a corpus is 64 MB" run tun --replay huge.toml
[ ! -e cache/lockgap/kernels ] || fail "a refused command fetched a kernel"
