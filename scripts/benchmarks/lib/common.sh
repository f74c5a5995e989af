# shellcheck shell=sh
# What the benchmarks share. scripts/bench sets LOCKGAP.

benchmarks=$(dirname "$(realpath "$0")")
# shellcheck disable=SC2034 # for the benchmarks
root=$benchmarks/../..
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

fail() {
	echo "bench: $*" >&2
	exit 2
}
