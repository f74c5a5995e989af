#!/bin/sh
# Debian's archive is trusted only as far as it is signed, and reading it changes only the cache.
# shellcheck source=test/cli/common.sh
. "$(dirname "$0")/common.sh"

touch before
export XDG_CACHE_HOME="$scratch/a cache"
refuses "Debian has no kernel 6.6 for x86_64" fetch --kernel 6.6
grep -qE "It has .*6\.12, 6\.12-rt" err || fail "it does not list the kernels that exist"
[ -z "$(find /etc/apt /var/lib/apt /var/cache/apt /var/lib/dpkg -newer before 2>/dev/null)" ] ||
	fail "the machine's own lists were changed"

# A mirror that offers such a kernel: with no signature, and then with one for other contents.
# shellcheck source=/dev/null
release=$(. /etc/os-release && echo "$VERSION_CODENAME")
list=main/binary-amd64/Packages
mkdir -p "mirror/dists/$release/${list%/*}"
cd "mirror/dists/$release"
printf 'Package: %s\nVersion: 1\nArchitecture: amd64\nFilename: a.deb\nSize: 1\n\n' \
	libc6 linux-headers-6.6.1-1-amd64 >$list
sum=" $(sha256sum <$list | cut -d ' ' -f 1) $(wc -c <$list) $list"
printf 'Suite: %s\nComponents: main\nDate: %s\nSHA256:\n%s\n' "$release" "$(date -Ru)" "$sum" >Release
cd "$scratch"
export LOCKGAP_MIRROR="file:$scratch/mirror"
refuses "there is no signed list of Debian's packages" fetch --kernel 6.6
contains err "is not signed"

signed=$(find "$XDG_CACHE_HOME" -name "*_dists_stable_InRelease" | head -n 1)
sed "s|^SHA256:|&\n$sum|" "$signed" >"mirror/dists/$release/InRelease"
refuses "there is no signed list of Debian's packages" fetch --kernel 6.6
contains err "signature"
