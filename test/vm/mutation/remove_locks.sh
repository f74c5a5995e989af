#!/bin/sh
# remove_locks.sh LOCKGAP LIST_SECTIONS [SEED]: removes one lock and unlock pair from a copy of a
# driver, at 20 places drawn at random. At least 18 must be caught.
# shellcheck source=test/cli/common.sh
. "$(dirname "$0")/../../cli/common.sh"

list_sections=$2 seed=${3:-1} places=20 needed=18
drivers='e100 drivers/net/ethernet/intel/e100.c
8139cp drivers/net/ethernet/realtek/8139cp.c
pcnet32 drivers/net/ethernet/amd/pcnet32.c
snd-aloop sound/drivers/aloop.c
snd-intel8x0 sound/pci/intel8x0.c'

expect 0 fetch --kernel 6.1 --format json
source=$(jq -r .source out)

# mutate PROFILE FILE LINE
mutate() {
	rm -rf mutant
	mkdir mutant
	echo "obj-m := $1.o" >mutant/Kbuild
	awk -v at="$3" -v extent=extent -f "$tests/remove_lock.awk" "$source/$2" >"mutant/$1.c"
}

echo "$drivers" | while read -r profile file; do
	expect "0 1" run "$profile" -o "$profile" </dev/null >&2
	"$list_sections" "$profile/lockgap.log" | while read -r line lock field; do
		# The kernel's own structs, such as a control's value, are arguments that one call owns.
		if grep -q "^struct ${field%%.*} {" "$source/$file" && mutate "$profile" "$file" "$line"; then
			echo "$(echo "$seed $file $line" | sha256sum | cut -c1-16) $profile $file $line $lock"
		fi
	done
done | sort -u >candidates
echo "$(wc -l <candidates) places matter"
[ "$(wc -l <candidates)" -ge $places ] || fail "too few places to draw from"

caught=0
head -n $places candidates >drawn
while read -r _ profile file line lock; do
	mutate "$profile" "$file" "$line"
	# The mutant may well crash the guest.
	expect "0 1 3" run ./mutant --profile "$profile" --format json </dev/null >/dev/null
	if jq -e --argjson first "$line" --argjson last "$(cat extent)" --arg lock "$lock" '
		def inside: any(.call_path[]; .line >= $first and .line <= $last);
		def locked: any(.locks[]; . == $lock);
		any(.findings[].accesses | ., reverse; (.[0] | inside and (locked | not)) and (.[1] | locked or inside))' \
		out >/dev/null; then
		caught=$((caught + 1))
		echo "caught $file:$line $lock"
	else
		echo "MISSED $file:$line $lock"
	fi
done <drawn
echo "caught $caught of $places"
[ $caught -ge $needed ] || fail "$needed were needed"
