#!/bin/sh
# remove_locks.sh LOCKGAP LIST_FUNCTIONS PROFILES [SEED [RUNS]]
# Removes 40 pairs of a lock and its unlock from the drivers whose profiles are in that folder. The
# places are drawn from the source text, among the functions that ran. At least 34 must be caught.
# RUNS is a folder with a run of each driver under its name, to save making them.
profiles=$(realpath "$3") seed=${4:-1} runs=${5:+$(realpath "$5")}
list_functions=$(realpath "$2")
# shellcheck source=test/cli/common.sh
. "$(dirname "$0")/../../cli/common.sh"
export LC_ALL=C

places=40 needed=34
: "${runs:=$scratch/runs}"
expect 0 fetch --kernel 6.1 --format json
source=$(jq -r .source out)

for profile in "$profiles"/*.toml; do
	name=$(basename "$profile" .toml)
	[ -e "$runs/$name/lockgap.log" ] || expect "0 1 3" run "$profile" -o "$runs/$name" >&2
	"$list_functions" "$runs/$name/lockgap.log" >functions
	for module in "$runs/$name"/*.ko; do
		objcopy --dump-section .comment.lockgap=/dev/stdout "$module" /dev/null 2>/dev/null || true
	done | jq -r '.files[] | select(.kernel | not) | .name | select(endswith(".c"))' | sort -u |
		(cd "$source" && xargs awk -f "$tests/list_locks.awk" "$scratch/functions") |
		while read -r file line function lock; do
			echo "$(echo "$seed $file $line" | sha256sum | cut -c-16) $name $file $line $function $lock"
		done
done | sort -u -k 1,1 >candidates
echo "$(wc -l <candidates) places to draw from"
[ "$(wc -l <candidates)" -ge $places ] || fail "too few places to draw from"

# Places of one driver share a run if their locks differ, so that none takes away another's witness.
head -n $places candidates | awk '{ print $2 "." ++count[$2, $6], $0 }' | sort >drawn

# A second cache, whose kernel source is links to the first one's files until one is changed.
cache=${source%/sources/*}
export XDG_CACHE_HOME="$cache/mutants"
rm -rf "$XDG_CACHE_HOME"
trap 'rm -rf "$scratch" "$XDG_CACHE_HOME"' EXIT
mkdir -p "$XDG_CACHE_HOME/lockgap/sources"
ln -s "$cache/kernels" "$cache/builds" "$XDG_CACHE_HOME/lockgap"
cp -al "$source" "$XDG_CACHE_HOME/lockgap/sources"
mutant=$XDG_CACHE_HOME/lockgap/sources/${source##*/}

cut -d ' ' -f 1 drawn | uniq | while read -r batch; do
	grep "^$batch " drawn | while read -r _ _ _ file line function lock; do
		awk -v at="$line" -v extent=extent -f "$tests/remove_lock.awk" "$mutant/$file" >changed
		mv changed "$mutant/$file"
		echo "$file $line $(cat extent) $function $lock"
	done >removed
	# The mutant may well crash the guest.
	expect "0 1 3" run "$profiles/${batch%.*}.toml" --all --format json </dev/null >&2
	while read -r file first last function lock; do
		ln -f "$source/$file" "$mutant/$file"
		# A race counts if one side is in the section, and the other is too or has that lock.
		jq -r --arg file "$file" --argjson first "$first" --argjson last "$last" --arg lock "$lock" '
			def inside: any(.call_path[]; .file == $file and .line >= $first and .line <= $last);
			def locked: any(.locks[]; test("(^|[.])" + $lock + "(\\[\\])?$"));
			[.findings[] | select(any(.accesses | ., reverse; (.[0] | inside) and (.[1] | locked or inside))) |
				.hidden_by_default // "default"] + [select(.complete | not) | "incomplete run"] | unique |
			if any(. == "default") then "caught" else "MISSED (\(join(",")))" end' out | tr '\n' ' '
		echo "$file:$first $function $lock"
	done <removed
done | tee results
caught=$(grep -c ^caught results)
echo "caught $caught of $places"
[ "$caught" -ge $needed ] || { echo "$needed were needed" && exit 1; }
