#!/bin/sh
# The package satisfies lintian, and depends on each program that the doctor requires.
# shellcheck source=test/cli/common.sh
. "$(dirname "$0")/../cli/common.sh"

package=$("$tests/../../scripts/make-deb" "${lockgap%/*}/.." .)
lintian --fail-on error,warning "$package" >out 2>err || fail "lintian objects"

dpkg-deb --extract "$package" root
lockgap=$scratch/root/usr/bin/lockgap
expect 0 doctor
PATH=/nowhere "$lockgap" doctor --format json >out || true
needed=$(jq -er '.checks[] | select(.required and (.ok | not)) | .fix | ltrimstr("sudo apt-get install ")' out)
for name in $needed; do
	dpkg-deb --field "$package" Depends | tr , '\n' | grep -qx " *$name" || fail "it does not depend on $name"
done
