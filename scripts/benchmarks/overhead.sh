#!/bin/sh
# shellcheck source-path=SCRIPTDIR
# scripts/bench overhead [--json] [--kernel K] [--runtime-param NAME=VALUE] [PROFILE...]
# scripts/bench overhead --peer kcsan [PROFILE...]
#
# What instrumentation costs, in guest instructions for each unit of work.
set -eu

usage() {
	sed -n 's/^# \(scripts\/bench .*\)/usage: \1/p' "$0" >&2
	exit 2
}

if [ "${1:-}" = --peer ]; then
	[ "${2:-}" = kcsan ] || usage
	shift 2
	exec sh "$(dirname "$0")/kcsan.sh" "$@"
fi

# shellcheck source=common.sh
. "$(dirname "$0")/common.sh"

json='' kernel=6.1 parameter=''
while [ $# -gt 0 ]; do
	case $1 in
	--json) json=1 ;;
	--kernel) [ $# -gt 1 ] || usage && kernel=$2 && shift ;;
	--runtime-param) [ $# -gt 1 ] || usage && parameter=$2 && shift ;;
	-*) usage ;;
	*) break ;;
	esac
	shift
done
if [ $# -eq 0 ]; then
	set -- e100 e1000e 8139cp virtio_net
	[ -n "$json" ] || set -- "$@" snd-ens1370
fi

measure_both() {
	measure "$1" "$2" --kernel "$kernel" --plain
	measure "$1" "$2" --kernel "$kernel" --runtime-param observe=0 --runtime-param linger_us=0 \
		${parameter:+--runtime-param "$parameter"}
}

for profile; do
	# If a busy host holds a packet up, TCP sends it again, and the pair did not do the same work.
	for tries_left in 3 2 1 0; do
		measure_both counted "$profile" >"$scratch/figures"
		! same_packets "$scratch/figures" || break
		[ $tries_left -gt 0 ] || fail "$(packets_differ "$scratch/figures")"
		echo "bench: $(packets_differ "$scratch/figures"); measuring both again" >&2
	done
	[ -n "$json" ] || measure_both timed "$profile" >>"$scratch/figures"
	jq -s --arg driver "$profile" '{driver: $driver, runs: .}' "$scratch/figures" >>"$scratch/all"
done

jq -rs --arg json "$json" -f "$benchmarks/overhead.jq" "$scratch/all"
