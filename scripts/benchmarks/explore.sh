#!/bin/sh
# shellcheck source-path=SCRIPTDIR
# scripts/bench explore
#
# Executions a second and memory under TSO, and the time for the litmus tests under PSO. If NIDHUGG
# names that checker, it gets the same programs, compiled by NIDHUGG_CC.
set -eu

# shellcheck source=lib/common.sh
. "$(dirname "$0")/lib/common.sh"
[ $# -eq 0 ] || fail "usage: scripts/bench explore"
export XDG_CACHE_HOME="$scratch/cache" LC_ALL=C
cd "$scratch"

# row LABEL EXECUTIONS, after a command has been timed
row() {
	awk -v label="$1" -v count="$2" '{ printf "%-24s %8d executions %7.2f s of CPU %7.0f a second %5.0f MB\n",
		label, count, $1 + $2, count / ($1 + $2), $3 / 1024 }' used
}

timed() {
	/usr/bin/time -q -f '%U %S %M' -o used "$@"
}

# measure_program NAME SIZE
measure_program() {
	set -- "$1($2)" -O1 "-D$1" "-DSIZE=$2" "$benchmarks/explored.c"
	label=$1
	shift
	gcc -s -pthread "$@" -o program
	timed "$LOCKGAP" explore --format json ./program >out || fail "$label was not explored to the end"
	row "$label" "$(jq .stats.executions out)"
	[ -n "${NIDHUGG:-}" ] || return 0
	"${NIDHUGG_CC:-clang}" -S -emit-llvm "$@" -o program.ll
	timed "$NIDHUGG" --tso program.ll >out
	row "  Nidhugg" "$(sed -n 's/^Trace count: \([0-9]*\).*/\1/p' out)"
}

measure_program WRITERS 9
measure_program WRITERS 11
measure_program READERS 13
measure_program LASTZERO 11

mkdir litmus
cd litmus
awk -f "$root/test/engines/explore/litmus.awk" "$root/test/engines/explore/litmus.tsv"
for source in *.c; do
	gcc -O2 -s -pthread "$source" -o "$source.out"
done
timed find . -name '*.out' -exec "$LOCKGAP" explore --model pso --keep-going --format json '{}' ';' >reports
row "24 litmus tests" "$(jq -s 'map(.stats.executions) | add' reports)"
