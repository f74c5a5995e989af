# shellcheck shell=sh disable=SC2154 # It is read after common.sh.
# $tree is a copy of the $source of $kernel or else 6.1, made of links, from which locks can be removed.
export LC_ALL=C
mutation=${tests%/test/*}/test/vm/mutation
expect 0 fetch --kernel "${kernel:-6.1}" --format json
source=$(jq -r .source out)
tree=$(mktemp -d "${source%/sources/*}/mutant-XXXXXX")
trap 'rm -rf "$scratch" "$tree"' EXIT
cp -al "$source/." "$tree"

# list_locks SEED FILE...: prints a random rank, the file, the line and the function of each.
list_locks() (
	salt=$1
	shift
	cd "$source" || exit
	sed -n 's/^[A-Za-z_].*\b\([A-Za-z0-9_]\+\)(.*[^;]$/\1/p; s/^\([A-Za-z0-9_]\+\)(.*[^;]$/\1/p' "$@" >"$scratch/functions"
	awk -f "$mutation/list_locks.awk" "$scratch/functions" "$@" | while read -r file line function _; do
		echo "$(echo "$salt $file $line" | sha256sum | cut -c-16) $file $line $function"
	done
)

# remove_lock FILE LINE: the file `extent` gets the section's last line.
remove_lock() {
	rm "$tree/$1"
	awk -v at="$2" -v extent=extent -f "$mutation/remove_lock.awk" "$source/$1" >"$tree/$1"
}

restore() {
	ln -f "$source/$1" "$tree/$1"
}
