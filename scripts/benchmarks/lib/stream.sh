# shellcheck shell=sh disable=SC2154 # common.sh comes first
# Runs workloads/bench/stream.sh and measures it.

# stream FOLDER DRIVER RUN-ARGUMENT...: keeps the run there, and prints the guest's figures as JSON.
stream() {
	folder=$1 target=$2
	shift 2
	[ ! -e "$root/workloads/bench/$target.toml" ] || target=$root/workloads/bench/$target.toml
	rm -rf "$folder/run"
	mkdir -p "$folder"
	${launcher:-} "$LOCKGAP" run "$target" "$@" --workload "$root/workloads/bench/stream.sh" \
		-o "$folder/run" >"$folder/output" 2>&1 || true
	sed -n 's/^measured: //p' "$folder/run/console.txt" | grep . || {
		cat "$folder/output" >&2
		fail "$target gave no measurement"
	}
}

# attribute_counts FOLDER: prints "instructions module function" for the stretch before the fourth
# mark, less the one before the second. Addresses of equal length sort as text.
attribute_counts() {
	{
		printf '%s\n' '0000000000000000 0 other user' 'ffff800000000000 0 other kernel'
		tr -d '\r' <"$1/run/console.txt" | awk '$1 == "code:" { print $2, $3 != "other", $3, $4 }'
		awk '$1 == "mark" { marks++; next }
			marks % 2 { print substr("0000000000000000", length($1) + 1) $1, 2,
				(marks == 1 ? "-" : "") $2 }' "$1/counts"
	} | LC_ALL=C sort | awk '$2 < 2 { place = $3 " " $4; next }
		{ sum[place] += $3 }
		END { for (place in sum) printf "%.0f %s\n", sum[place], place }' | sort -rn
}

# keep_to_one_core RUN-ARGUMENT...: QEMU's threads for devices then run only once the guest idles, so
# that the host does not decide how often it does. A plain run takes another core than its partner.
keep_to_one_core() {
	cores=$(sed -n 's/^Cpus_allowed_list:\s*//p' /proc/self/status)
	case " $* " in
	*' --plain '*) launcher="chrt --batch 0 taskset -c ${cores%%[-,]*}" ;;
	*) launcher="chrt --batch 0 taskset -c ${cores##*[-,]}" ;;
	esac
}

# sleep_of DRIVER: "off" lets the clock leap to the next timer while the CPU is idle, whatever the
# host is doing. If the device answers on the host's time, that puts a tick into every wait for it.
sleep_of() {
	case $1 in
	nvme | virtio_net) echo on ;;
	*) echo off ;;
	esac
}

# count FOLDER CPUS DRIVER RUN-ARGUMENT...: writes the guest's figures to FOLDER/figures, with the
# instructions of the whole guest, the driver and the runtime. FOLDER/functions has them in detail.
count() {
	folder=$1 on_cpus=$2
	shift 2
	mkdir -p "$folder"
	[ -e "$folder/plugin.so" ] || g++ -std=c++20 -O2 -shared -fPIC -I"$root" \
		-o "$folder/plugin.so" "$benchmarks/lib/count_instructions.cpp"
	launcher=''
	if [ "$on_cpus" = 1 ]; then
		# Then an instruction takes a nanosecond. QEMU 7.2 does not boot several CPUs that way.
		set -- "$@" --qemu-arg=-icount --qemu-arg="shift=0,sleep=$(sleep_of "$1")"
		keep_to_one_core "$@"
	fi
	stream "$folder" "$@" --cpus "$on_cpus" --duration 20000 --qemu-arg=-plugin \
		--qemu-arg="$folder/plugin.so,output=$folder/counts" >"$folder/guest"
	attribute_counts "$folder" >"$folder/functions"
	awk '{ all += $1 } $2 == "lockgap" { runtime += $1; next } $2 != "other" { driver += $1 }
		END { printf "{\"all\": %.0f, \"driver\": %.0f, \"runtime\": %.0f}", all, driver, runtime }' \
		"$folder/functions" | jq -sc add "$folder/guest" - >"$folder/figures"
}

# same_packets FILE [PERCENT]: a ratio means nothing unless its runs did the same work.
same_packets() {
	jq -se "map(.packets / .units) | max - min <= .[0] * ${2:-2} / 100" "$1" >/dev/null
}

packets_differ() {
	echo "the runs moved different numbers of packets for each unit: $(jq -sc 'map(.packets / .units)' "$1")"
}
