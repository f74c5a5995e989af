#!/bin/sh
# shellcheck source-path=SCRIPTDIR
# scripts/bench scan [--kernel K] [PATH]
# scripts/bench scan --growth [--kernel K]
#
# A cold scan of PATH against clang -O2 on the same files, and a scan after one file has changed.
# With --growth, the time and memory from one vendor's Ethernet drivers to all of them.
set -eu

# shellcheck source=lib/common.sh
. "$(dirname "$0")/lib/common.sh"

growth='' kernel=6.1
while [ $# -gt 0 ]; do
	case $1 in
	--growth) growth=1 ;;
	--kernel) kernel=${2:?} && shift ;;
	-*) fail "usage: scripts/bench scan [--growth] [--kernel K] [PATH]" ;;
	*) break ;;
	esac
	shift
done
source=$("$LOCKGAP" fetch --kernel "$kernel" --format json | jq -er .source)

# timed LABEL COMMAND...
timed() {
	label=$1
	shift
	/usr/bin/time -q -f '%e %U %S %M' -o "$scratch/time" "$@" >"$scratch/out" 2>"$scratch/err" ||
		[ $? -ne 2 ] || fail "$(cat "$scratch/err")"
	LC_ALL=C awk -v label="$label" \
		'{ printf "%-46s %7.1f s %7.1f s of CPU %6.0f MB\n", label, $1, $2 + $3, $4 / 1024 }' "$scratch/time"
}

if [ -n "$growth" ]; then
	for path in drivers/net/ethernet/intel drivers/net/ethernet; do
		timed "$path, compiling what is new" "$LOCKGAP" scan --source "$source" $path --shard 1/1 \
			-o "$scratch/summaries"
		timed "$path, analysing" "$LOCKGAP" scan --merge "$scratch/summaries" --format json
		jq -r '.stats | "  \(.files) files, \(.functions) functions"' "$scratch/out"
	done
	exit
fi

path=${1:-drivers/net/ethernet/intel}
clang=clang-$(cat "$(dirname "$LOCKGAP")/../lib/lockgap/llvm-version")
export XDG_CACHE_HOME="$scratch/cache"
cp -as "$source" "$scratch/linux"
timed "configuring the tree, and one small file" "$LOCKGAP" scan --source "$scratch/linux" lib/bcd.c
rm -r "$XDG_CACHE_HOME"/lockgap/trees/*/listings
timed "cold scan" "$LOCKGAP" scan --source "$scratch/linux" "$path"

cd "$XDG_CACHE_HOME"/lockgap/trees/*/view/.lockgap
find ../../listings -type f ! -name '*.stamp' -exec grep -lzF "../$path" {} + >"$scratch/commands"
timed "clang -O2 on the same $(wc -l <"$scratch/commands") files" \
	xargs -a "$scratch/commands" -P "$(nproc)" -I '{}' xargs -0 -a '{}' "$clang" -w -c -o /dev/null

file=$(cd "$source" && find "$path" -name '*.c' -printf '%s %p\n' | sort -n |
	awk '{ names[NR] = $2 } END { print names[int((NR + 1) / 2)] }')
rm "$scratch/linux/$file"
{ cat "$source/$file" && echo '/* changed */'; } >"$scratch/linux/$file"
timed "after ${file##*/} (of median size) changed" "$LOCKGAP" scan --source "$scratch/linux" "$path"
