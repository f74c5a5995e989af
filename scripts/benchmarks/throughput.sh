#!/bin/sh
# shellcheck source-path=SCRIPTDIR
# scripts/bench throughput [--pairs N] [PROFILE...]
#
# The work of `overhead` by the wall clock, on two CPUs, which shows contention that counting does
# not. Plain and instrumented runs alternate, and the result is the median of their ratios.
set -eu

usage() {
	sed -n 's/^# \(scripts\/bench .*\)/usage: \1/p' "$0" >&2
	exit 2
}

# shellcheck source=lib/common.sh
. "$(dirname "$0")/lib/common.sh"
# shellcheck source=lib/stream.sh
. "$benchmarks/lib/stream.sh"

pairs=5
if [ "${1:-}" = --pairs ] && [ $# -gt 1 ]; then
	pairs=$2
	shift 2
fi
case $pairs${1:+ $1} in 0* | [!0-9]* | *' -'*) usage ;; esac
[ $# -gt 0 ] || set -- e100 e1000e 8139cp virtio_net nvme

for profile; do
	for _ in $(seq "$pairs"); do
		for build in --plain --runtime-defaults; do
			stream "$scratch/timed" "$profile" --duration 600 $build
		done >"$scratch/pair"
		jq -s '.[1].elapsed_ms / .[0].elapsed_ms' "$scratch/pair"
	done >"$scratch/ratios"
	jq -rs --arg driver "$profile" 'sort | map(. * 100 | round / 100) |
		"\($driver) takes \(.[length / 2 | floor]) times as long; all ratios: \(join(" "))"' \
		"$scratch/ratios"
done
