#!/bin/sh
# shellcheck source-path=SCRIPTDIR
# scripts/bench overhead [--json] [--functions] [--cpus 'N...'] [--kernel K] [--runtime-param NAME=VALUE] [PROFILE...]
# scripts/bench overhead --peer kcsan [PROFILE...]
#
# What instrumentation costs with the module's default parameters, in guest instructions for each
# unit of work. --functions also prints where they go.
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

# shellcheck source=lib/common.sh
. "$(dirname "$0")/lib/common.sh"
# shellcheck source=lib/stream.sh
. "$benchmarks/lib/stream.sh"

json=false functions=false cpu_counts='1 4' kernel=6.1 parameter=''
while [ $# -gt 0 ]; do
	case $1 in
	--json) json=true ;;
	--functions) functions=true ;;
	--cpus) [ $# -gt 1 ] || usage && cpu_counts=$2 && shift ;;
	--kernel) [ $# -gt 1 ] || usage && kernel=$2 && shift ;;
	--runtime-param) [ $# -gt 1 ] || usage && parameter=$2 && shift ;;
	-*) usage ;;
	*) break ;;
	esac
	shift
done
[ $# -gt 0 ] || set -- e100 e1000e 8139cp virtio_net nvme snd-ens1370

# count_both CPUS PROFILE. A guest with one CPU has a clock of its own, so two can run at once.
count_both() {
	count "$scratch/plain" "$1" "$2" --kernel "$kernel" --plain &
	plain_run=$!
	[ "$1" = 1 ] || wait $plain_run
	count "$scratch/instrumented" "$1" "$2" --kernel "$kernel" --runtime-defaults \
		${parameter:+--runtime-param "$parameter"}
	[ "$1" != 1 ] || wait $plain_run
	cat "$scratch/plain/figures" "$scratch/instrumented/figures" >"$scratch/figures"
}

for profile; do
	for cpus in $cpu_counts; do
		echo "bench: $profile on $cpus CPUs" >&2
		# On the real clock, chance decides how many segments one acknowledgement covers.
		percent=$((cpus == 1 ? 2 : 8))
		# If a busy host holds a packet up, TCP sends it again, and the pair did not do the same work.
		for tries_left in 3 2 1 0; do
			count_both "$cpus" "$profile"
			! same_packets "$scratch/figures" $percent || break
			[ $tries_left -gt 0 ] || fail "$(packets_differ "$scratch/figures")"
			echo "bench: $(packets_differ "$scratch/figures"); measuring both again" >&2
		done
		jq -s --arg driver "$profile" --argjson cpus "$cpus" \
			'{$driver, $cpus, plain: .[0], instrumented: .[1]}' "$scratch/figures" >>"$scratch/all"
		! $functions || awk -v units="$(jq .units "$scratch/plain/figures")" \
			'NR <= 40 { printf "%10.1f %s %s\n", $1 / units, $2, $3 }' \
			"$scratch/instrumented/functions" >&2
	done
done

jq -rs --argjson json $json -f "$benchmarks/overhead.jq" "$scratch/all"
