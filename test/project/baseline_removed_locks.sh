#!/bin/sh
# baseline_removed_locks.sh LOCKGAP [SEED]
# Removes 10 locks from three drivers of 6.1, one at a time, and each driver's baseline must fail on 9.
# They are drawn from the source text: five whose sections name a field that the baseline lists, or
# call a function that does, and five others.
seed=${2:-1}
# shellcheck source=test/cli/common.sh
. "$(dirname "$0")/../cli/common.sh"
# shellcheck source=test/vm/mutation/tree.sh
. "$tests/../vm/mutation/tree.sh"

# section_text FILE LINE: the section that begins there, and the functions of that file which they call.
section_text() {
	sed -n "$2,$(cat extent)p" "$1" | tee section
	grep -o '[a-z_0-9]\+(' section | sort -u | while read -r call; do
		sed -n "/^[a-z].*[ *]$call.*[^;]\$/,/^}/p" "$1"
	done
}

for pair in e100:drivers/net/ethernet/intel/e100.c tun:drivers/net/tun.c nvme:drivers/nvme/host/pci.c; do
	driver=${pair%:*}
	expect "0 3" run "$driver" --source "$tree" --write-baseline "$driver.toml" >&2
	sed -n 's/^field = ".*\.\([A-Za-z0-9_]*\).*"/->\1\\b/p' "$driver.toml" >listed
	list_locks "$seed" "${pair#*:}" | while read -r rank file line function; do
		remove_lock "$file" "$line"
		section_text "$source/$file" "$line" >text
		grep -qf listed text && kind=listed || kind=other
		restore "$file"
		echo "$rank $kind $driver $file $line $function"
	done
done | sort | awk '++count[$2] <= 5' >drawn
[ "$(wc -l <drawn)" = 10 ] || fail "too few places to draw from"

while read -r _ kind driver file line function; do
	remove_lock "$file" "$line"
	expect "0 1 3" run "$driver" --source "$tree" --baseline "$driver.toml" --format json </dev/null >&2
	echo "$(jq -r 'if .findings == [] then "PASSED" else "failed" end' out) $kind $file:$line $function"
	restore "$file"
done <drawn | tee results
[ "$(grep -c ^failed results)" -ge 9 ]
