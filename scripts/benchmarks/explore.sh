#!/bin/sh
# shellcheck source-path=SCRIPTDIR
# scripts/bench explore [jobs|litmus|peer]...
#
# jobs: the time to a verdict with -j 1 and -j 2. It needs two idle cores.
# litmus: the time for the litmus tests under PSO.
# peer: processor time beside that of Nidhugg's best mode. NIDHUGG names that checker, and
# NIDHUGG_CC a clang of its LLVM. This is left out by default unless NIDHUGG is set.
set -eu

# shellcheck source=lib/common.sh
. "$(dirname "$0")/lib/common.sh"
export XDG_CACHE_HOME="$scratch/cache" LC_ALL=C
cd "$scratch"

# timed FORMAT COMMAND...: its output goes to `out`, and the figures to `used`.
timed() {
	format=$1
	shift
	/usr/bin/time -q -f "$format" -o used "$@" >out </dev/null
}

processor_time() {
	awk '{ print $1 + $2 }' used
}

# search FORMAT PROGRAM SIZE OPTION...
search() {
	gcc -O1 -s -pthread "-D$2" "-DSIZE=$3" "$benchmarks/explored.c" -o program
	format=$1 label="$2($3)"
	shift 3
	timed "$format" "$LOCKGAP" explore "$@" --format json ./program || fail "$label was not explored to the end"
}

# Of one column of the table in `rows`.
geometric_mean() {
	awk -F '|' -v column="$1" '{ sum += log($(column + 1)) } END { printf "%.2f", exp(sum / NR) }' rows
}

compare_jobs() {
	echo '| Under TSO | Executions | Memory | Seconds with -j 1 | With -j 2 | Times as fast |'
	echo '|---|---|---|---|---|---|'
	for program in 'READERS 18' 'LAST_ZERO 16' 'FIBONACCI 7' 'ROTATION 12' 'MUTEX 11' 'STACK 5'; do
		for jobs in 1 2; do
			# shellcheck disable=SC2086 # a name and a size
			search '%e %M' $program -j $jobs
			mv used used$jobs
		done
		paste used1 used2 | awk -v label="$label" -v count="$(jq .stats.executions out)" \
			'{ printf "| %s | %d | %.0f MB | %.1f | %.1f | %.2f |\n", label, count, $2 / 1024, $1, $3, $1 / $3 }'
	done >rows
	cat rows
	echo "Geometric mean: $(geometric_mean 6)"
}

# best_of_peer MODEL MODE...: each mode gets only as long as the best before it took.
best_of_peer() {
	model=$1 best=120 best_mode=
	shift
	for mode; do
		timed '%U %S' prlimit --cpu=$((${best%.*} + 1)) "$NIDHUGG" --no-check-mutex-init "--$model" "--$mode" program.ll ||
			continue
		if processor_time | awk -v best="$best" '{ exit $1 >= best }'; then
			best=$(processor_time) best_mode=$mode best_count=$(sed -n 's/^Trace count: \([0-9]*\).*/\1/p' out)
		fi
	done
	[ -n "$best_mode" ] || fail "no mode of Nidhugg came to a verdict on $label"
}

# At each size, one of the two takes over 5 s. Nidhugg has --rf only for SC.
compare_peer() {
	echo "| Program | Model | Executions | Seconds | Nidhugg's best mode | Executions | Seconds | Ratio |"
	echo '|---|---|---|---|---|---|---|---|'
	while read -r name size model; do
		search '%U %S' "$name" "$size" -j 1 --model "$model"
		own=$(processor_time) count=$(jq .stats.executions out)
		"${NIDHUGG_CC:-clang}" -O1 -S -emit-llvm "-D$name" "-DSIZE=$size" "$benchmarks/explored.c" -o program.ll
		if [ "$model" = sc ]; then
			best_of_peer sc rf source observers optimal
		else
			best_of_peer tso source observers optimal
		fi
		printf '| %s | %s | %d | %.2f | %s | %d | %.2f | %.3g |\n' "$label" "$model" "$count" "$own" \
			"$best_mode" "$best_count" "$best" "$(echo "$own $best" | awk '{ print $1 / $2 }')"
	done >rows <<-END
		FLOATING_READ 13 sc
		FLOATING_READ 8 tso
		READERS 16 sc
		READERS 16 tso
		LAST_ZERO 14 sc
		LAST_ZERO 13 tso
		FIBONACCI 7 sc
		FIBONACCI 6 tso
		ROTATION 11 sc
		ROTATION 11 tso
		MUTEX 10 sc
		MUTEX 10 tso
		STACK 5 sc
		STACK 5 tso
	END
	cat rows
	echo "Geometric mean: $(geometric_mean 8)"
}

time_litmus() {
	mkdir litmus
	(cd litmus && awk -f "$root/test/engines/explore/litmus.awk" "$root/test/engines/explore/litmus.tsv")
	for source in litmus/*.c; do
		gcc -O2 -s -pthread "$source" -o "$source.out"
	done
	timed '%U %S' find litmus -name '*.out' -exec "$LOCKGAP" explore --model pso --keep-going --format json '{}' ';'
	echo "24 litmus tests: $(jq -s 'map(.stats.executions) | add' out) executions, $(processor_time) s"
}

[ $# -gt 0 ] || set -- jobs litmus ${NIDHUGG:+peer}
for part; do
	case $part in
	jobs) compare_jobs ;;
	litmus) time_litmus ;;
	peer)
		[ -x "${NIDHUGG:-}" ] || fail "set NIDHUGG to the path of that checker"
		compare_peer
		;;
	*) fail "usage: scripts/bench explore [jobs|litmus|peer]..." ;;
	esac
done
