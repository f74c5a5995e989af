#!/bin/sh
# shellcheck source-path=SCRIPTDIR
# scripts/bench scan [--kernel K] [PATH]
# scripts/bench scan --growth [--kernel K]
# scripts/bench scan --shards N [--kernel K] PATH...
# scripts/bench scan --sections [--kernel K]
#
# A cold scan of PATH against clang -O2 on the same files, and a scan after one file has changed.
# --growth: the analysis of one vendor's Ethernet drivers and of all, and a scan after one edit there.
# --shards: a cold scan in N shards, one after the other, and their merge.
# --sections: a function with 1,000 critical sections, and with 8,000.
set -eu

# shellcheck source=lib/common.sh
. "$(dirname "$0")/lib/common.sh"

mode=cold kernel=6.1
while [ $# -gt 0 ]; do
	case $1 in
	--growth | --sections) mode=${1#--} ;;
	--shards) mode=shards shards=${2:?} && shift ;;
	--kernel) kernel=${2:?} && shift ;;
	-*) fail "usage: scripts/bench scan [--growth | --sections | --shards N] [--kernel K] [PATH...]" ;;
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

# analysed LABEL SHARD...: with no result in the cache.
analysed() {
	label=$1
	shift
	rm -rf "$XDG_CACHE_HOME/lockgap/results"
	timed "$label" "$LOCKGAP" scan --merge "$@" --format json
	jq -r '"  \(.stats.files) files, \(.stats.functions) functions, \(.findings | length) findings"' "$scratch/out"
}

configure() {
	cp -as "$source" "$scratch/linux"
	timed "configuring the tree, and one small file" "$LOCKGAP" scan --source "$scratch/linux" lib/bcd.c
}

# The new function makes the file's summary differ, which a comment would not.
rescan() {
	file=$(cd "$source" && find "$1" -name '*.c' -printf '%s %p\n' | sort -n |
		awk '{ names[NR] = $2 } END { print names[int((NR + 1) / 2)] }')
	rm "$scratch/linux/$file"
	{ cat "$source/$file" && echo 'void added(int *p) { *p = 1; }'; } >"$scratch/linux/$file"
	timed "after ${file##*/} (of median size) changed" "$LOCKGAP" scan --source "$scratch/linux" "$1"
	sed 's/^/  /' "$scratch/err"
}

bench_cold() {
	path=${1:-drivers/net/ethernet/intel}
	clang=clang-$(cat "$(dirname "$LOCKGAP")/../lib/lockgap/llvm-version")
	configure
	rm -r "$XDG_CACHE_HOME"/lockgap/trees/*/listings
	timed "cold scan" "$LOCKGAP" scan --source "$scratch/linux" "$path"

	cd "$XDG_CACHE_HOME"/lockgap/trees/*/view/.lockgap
	find ../../listings -type f ! -name '*.stamp' -exec grep -lzF "../$path" {} + >"$scratch/commands"
	timed "clang -O2 on the same $(wc -l <"$scratch/commands") files" \
		xargs -a "$scratch/commands" -P "$(nproc)" -I '{}' xargs -0 -a '{}' "$clang" -w -c -o /dev/null
	rescan "$path"
}

bench_growth() {
	configure
	for path in drivers/net/ethernet/intel drivers/net/ethernet; do
		timed "$path, compiling what is new" "$LOCKGAP" scan --source "$scratch/linux" $path --shard 1/1 \
			-o "$scratch/summaries"
		analysed "$path, analysing" "$scratch/summaries"
	done
	rescan "$path"
}

bench_shards() {
	configure
	for shard in $(seq "$shards"); do
		timed "shard $shard" "$LOCKGAP" scan --source "$scratch/linux" "$@" --shard "$shard/$shards" \
			-o "$scratch/$shard.summaries"
	done
	analysed merging "$scratch"/*.summaries
}

bench_sections() {
	mkdir "$scratch/big"
	echo 'obj-m := big.o' >"$scratch/big/Kbuild"
	for count in 1000 8000; do
		{
			echo '#include <linux/spinlock.h>'
			echo 'struct big { spinlock_t lock; int count, state; };'
			echo 'void show(int), run(struct big *b, int c);'
			echo 'void run(struct big *b, int c) {'
			seq $count | sed 's/.*/if (c \& &) { spin_lock(\&b->lock); b->count++; b->state = &; spin_unlock(\&b->lock); }\
				if (b->state == 3) show(b->count);/'
			echo '}'
		} >"$scratch/big/big.c"
		timed "$count sections, compiling" env XDG_CACHE_HOME="$users_cache" \
			"$LOCKGAP" scan --kernel "$kernel" "$scratch/big" --shard 1/1 -o "$scratch/summaries"
		analysed "$count sections, analysing" "$scratch/summaries"
	done
}

users_cache=${XDG_CACHE_HOME:-$HOME/.cache}
export XDG_CACHE_HOME="$scratch/cache"
"bench_$mode" "$@"
