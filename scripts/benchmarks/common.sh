# shellcheck shell=sh
# What the benchmarks share. scripts/bench sets LOCKGAP.

benchmarks=$(dirname "$(realpath "$0")")
root=$benchmarks/../..
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

fail() {
	echo "bench: $*" >&2
	exit 2
}

# measure counted|timed RUN-ARGUMENT...: runs the stream or the playback, and prints the guest's
# figures as JSON. When counted, the guest's nanoseconds are instructions.
measure() {
	clock=$1
	shift
	echo "bench: $*, $clock" >&2
	if [ "$clock" = timed ]; then
		set -- "$@" --duration 600
	else
		# A counted guest's clock leaps ahead whenever it waits for a busy host.
		set -- "$@" --duration 20000 --cpus 1 --qemu-arg=-icount --qemu-arg=shift=0,sleep=off
	fi
	rm -rf "$scratch/run"
	"$LOCKGAP" run "$@" --workload "$root/workloads/bench/stream.sh" \
		-o "$scratch/run" >"$scratch/output" 2>&1 || true
	sed -n 's/^measured: //p' "$scratch/run/console.txt" | grep . || {
		cat "$scratch/output" >&2
		fail "$1 gave no measurement"
	}
}

# same_packets FILE: a ratio means nothing unless its runs did the same work.
same_packets() {
	jq -se 'map(.packets) | max - min <= .[0] * 0.02' "$1" >/dev/null
}

packets_differ() {
	echo "the runs moved different numbers of packets: $(jq -sc 'map(.packets)' "$1")"
}
