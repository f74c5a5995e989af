#!/bin/sh
# shellcheck source-path=SCRIPTDIR
# scripts/bench kcsan [PROFILE...]
#
# What lockgap and KCSAN cost on the stream of `overhead`, on one small kernel. KCSAN is built into
# all of it, or into the driver alone. The first use builds three kernels.
set -eu

# shellcheck source=lib/common.sh
. "$(dirname "$0")/lib/common.sh"
# shellcheck source=lib/stream.sh
. "$benchmarks/lib/stream.sh"

for profile; do
	case $profile in
	-*) fail "usage: scripts/bench overhead --peer kcsan [PROFILE...]" ;;
	snd[-_]* | nvme) fail "the small kernels have no sound or NVMe; name a network driver instead of $profile" ;;
	esac
done
[ $# -gt 0 ] || set -- e100 e1000e 8139cp virtio_net

# require_checks yes|no OBJECT: a ratio is KCSAN's only if it is where it should be.
require_checks() {
	symbols=$(nm -u "$2")
	case $symbols in
	*__tsan_read*) [ "$1" = yes ] || fail "$2 is instrumented by KCSAN" ;;
	*) [ "$1" = no ] || fail "$2 is not instrumented by KCSAN" ;;
	esac
}

# measure_on FLAVOUR IN-KERNEL IN-DRIVER PROFILE BUILD-OPTION
measure_on() {
	echo "bench: $4 on the $1 kernel, $5" >&2
	tree=$("$root/scripts/build-kernel" "$1")
	require_checks "$2" "$tree/net/ipv4/tcp.o"
	count "$scratch/$1$5" 1 "$4" --kernel "$tree" "$5"
	for module in "$scratch/$1$5"/run/*.ko; do
		require_checks "$3" "$module"
	done
	cat "$scratch/$1$5/figures"
}

for profile; do
	{
		measure_on plain no no "$profile" --plain
		measure_on plain no no "$profile" --runtime-defaults
		measure_on kcsan-driver no yes "$profile" --plain
		measure_on kcsan yes yes "$profile" --plain
	} >"$scratch/figures"
	remark=
	same_packets "$scratch/figures" || remark="left out: $(packets_differ "$scratch/figures")"
	jq -sr --arg driver "$profile" --arg remark "$remark" '[$driver] + map(.all / .units) + [$remark] | @tsv' \
		"$scratch/figures" >>"$scratch/all"
done

LC_ALL=C awk -F '\t' '
	BEGIN {
		print "Guest instructions for each 128-byte TCP write, and their ratio to the plain kernel."
		printf "%14s %8s %8s %20s %20s\n", "driver", "plain", "lockgap", "KCSAN on the driver", "KCSAN on everything"
	}
	{ printf "%14s %8.0f %8.2f %20.2f %20.2f  %s\n", $1, $2, $3 / $2, $4 / $2, $5 / $2, $6 }
	$6 == "" { for (i = 3; i <= 5; i++) sum[i] += log($i / $2); count++ }
	END {
		if (count)
			printf "%-23s %8.2f %20.2f %20.2f\n", "Geometric mean", exp(sum[3] / count),
				exp(sum[4] / count), exp(sum[5] / count)
	}
' "$scratch/all"
