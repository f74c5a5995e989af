#!/bin/sh
# An installation needs nothing of the checkout, and its manual and completion know every option.
# shellcheck source=test/cli/common.sh
. "$(dirname "$0")/../cli/common.sh"

build=$(realpath "${lockgap%/*}/..")
cmake --install "$build" --prefix "$scratch/first place" >out
mv "first place" "my tools"
lockgap="$scratch/my tools/bin/lockgap"
share="$scratch/my tools/share"
! grep -rlF "$build/lib" "my tools" || fail "the installation refers to the build"

expect 0 doctor
contains out "my tools/lib/lockgap"
expect 1 run "$tests/../cli/modules/counter" --duration 1 --format html
contains out "tally.count"
expect 0 --version
contains "my tools/lib/lockgap/runtime-kmod/dkms.conf" "PACKAGE_VERSION=$(cut -d ' ' -f 2 out)"

# offered WORD...: what a tab after the last word offers.
offered() {
	bash -c '. "$1"; shift; COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
		_lockgap "$1" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo "${COMPREPLY[*]}"' \
		- "$share/bash-completion/completions/lockgap" "$lockgap" "$@"
}
[ "$(offered r)" = "run rules report" ] || fail "commands are not completed"
[ "$(offered run e10)" = "e100 e1000 e1000e" ] || fail "profiles are not completed"
[ "$(offered check e100 --wr)" = "--write-baseline --write-profile" ] || fail "options are not completed"
[ "$(offered scan --format s)" = "sarif" ] || fail "formats are not completed"

LC_ALL=C MANWIDTH=1000 man --warnings -l "$share/man/man1/lockgap.1" >manual 2>err
[ ! -s err ] || fail "the manual page has mistakes"
for command in $(offered ''); do
	for word in $command $(offered "$command" -); do
		grep -qwF -e "$word" manual || fail "the manual page lacks $word"
	done
done
