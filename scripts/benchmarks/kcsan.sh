#!/bin/sh
# shellcheck source-path=SCRIPTDIR
# scripts/bench kcsan [PROFILE...]
#
# What KCSAN costs on the stream of `overhead`: on the whole of a small kernel, and on the driver
# alone. The first use builds three kernels.
set -eu

# shellcheck source=common.sh
. "$(dirname "$0")/common.sh"

for profile; do
	case $profile in
	-*) fail "usage: scripts/bench overhead --peer kcsan [PROFILE...]" ;;
	snd[-_]*) fail "the small kernels have no sound; name a network driver instead of $profile" ;;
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

# measure_on FLAVOUR IN-KERNEL IN-DRIVER PROFILE
measure_on() {
	tree=$("$root/scripts/build-kernel" "$1")
	require_checks "$2" "$tree/net/ipv4/tcp.o"
	measure counted "$4" --kernel "$tree" --plain >"$scratch/$1"
	for module in "$scratch"/run/*.ko; do
		require_checks "$3" "$module"
	done
}

for profile; do
	measure_on plain no no "$profile"
	measure_on kcsan yes yes "$profile"
	measure_on kcsan-driver no yes "$profile"
	cat "$scratch/plain" "$scratch/kcsan" "$scratch/kcsan-driver" >"$scratch/figures"
	remark=
	same_packets "$scratch/figures" || remark="left out: $(packets_differ "$scratch/figures")"
	jq -sr --arg driver "$profile" --arg remark "$remark" '[$driver] + map(.busy / .units) + [$remark] | @tsv' \
		"$scratch/figures" >>"$scratch/all"
done

LC_ALL=C awk -F '\t' '
	BEGIN {
		print "Guest instructions for each 128-byte TCP write, and their ratio to the plain kernel."
		printf "%12s %8s %24s %24s\n", "driver", "plain", "KCSAN on everything", "KCSAN on the driver"
	}
	{ printf "%12s %8.0f %16.0f %7.2f %16.0f %7.2f  %s\n", $1, $2, $3, $3 / $2, $4, $4 / $2, $5 }
	$5 == "" { whole += log($3 / $2); alone += log($4 / $2); count++ }
	END { if (count) printf "%-21s %24.2f %24.2f\n", "Geometric mean", exp(whole / count), exp(alone / count) }
' "$scratch/all"
