# shellcheck shell=sh
# Two interfaces that can reach each other only over their link, and a TCP stream between them.
# Source common.sh first.

local_address=192.0.2.1
peer_address=192.0.2.2
peer_namespace=/run/netns/peer
write_size=128
stream_port=5200
# More than netperf and iperf3 send before any payload.
handshake_segments=20

find_program ip || fail "ip is missing; add it to the profile's programs"
ip_program=${program:?}

ip() {
	"$ip_program" "$@"
}

in_peer() {
	nsenter --net=$peer_namespace "$@"
}

# Without a second namespace the kernel would take a short cut between two of its own addresses.
create_peer_namespace() {
	[ ! -e $peer_namespace ] || return 0
	mkdir -p /run/netns /run/netns-sysfs/peer
	: >$peer_namespace
	# A sysfs shows the interfaces of the namespace that mounted it.
	unshare --net=$peer_namespace mount -t sysfs sysfs /run/netns-sysfs/peer ||
		fail "cannot create a network namespace"
}

# address_interfaces: gives $local_interface and $peer_interface their addresses and brings them up.
address_interfaces() {
	ip -batch - <<-END || fail "cannot bring $local_interface up"
		address replace $local_address/24 dev $local_interface
		link set $local_interface up
	END
	in_peer "$ip_program" -batch - <<-END || fail "cannot bring $peer_interface up"
		link set lo up
		address replace $peer_address/24 dev $peer_interface
		link set $peer_interface up
	END
}

links_are_up() {
	for carrier_file in "/sys/class/net/$local_interface/carrier" \
		"/run/netns-sysfs/peer/class/net/$peer_interface/carrier"; do
		read -r carrier <"$carrier_file" && [ "$carrier" = 1 ] || return 1
	done
}

# Connects two interfaces as $local_interface and $peer_interface: those that $ETHERNET_PAIR names,
# or the first two of the module under test.
connect_ethernet_pair() {
	# shellcheck disable=SC2086 # two names, or none
	set -- ${ETHERNET_PAIR:-}
	for interface in /sys/class/net/*; do
		if is_driven_by_module "$interface/device"; then
			set -- "$@" "${interface##*/}"
		fi
	done
	[ $# -ge 2 ] ||
		fail "$LOCKGAP_MODULE drives $# network interfaces; the profile needs two on one QEMU hub"
	local_interface=$1
	peer_interface=$2
	create_peer_namespace
	[ ! -e "/sys/class/net/$peer_interface" ] || ip link set "$peer_interface" netns peer ||
		fail "cannot move $peer_interface to a namespace"
	address_interfaces
	wait_for "${patience:?}" links_are_up || fail "$local_interface and $peer_interface have no link"
}

# is_listening PID PORT: whether the namespace of that process has a TCP listener on the port.
is_listening() {
	grep -qs ":$(printf %04X "$2") 0*:0000 0A" "/proc/$1/net/tcp"
}

# tcp_stream seconds|bytes COUNT: sends bulk TCP to the peer in small writes, with netperf if the
# guest has it and else with iperf3, and prints that program's report.
tcp_stream() {
	if find_program netperf && find_program netserver; then
		nsenter --net=$peer_namespace netserver -4 -D -p "$stream_port" >/dev/null 2>&1 &
		# To netperf, a negative length means bytes.
		if [ "$1" = bytes ]; then length=-$2; else length=$2; fi
		set -- netperf -4 -H "$peer_address" -p "$stream_port" -t TCP_STREAM -l "$length" \
			-- -m "$write_size"
	else
		require_programs iperf3
		nsenter --net=$peer_namespace iperf3 -4 --server --port "$stream_port" --interval 0 >/dev/null 2>&1 &
		if [ "$1" = bytes ]; then limit=--bytes; else limit=--time; fi
		set -- iperf3 --client "$peer_address" --port "$stream_port" --interval 0 \
			--length "$write_size" "$limit" "$2"
	fi
	stream_server=$!
	wait_for "$patience" is_listening "$stream_server" "$stream_port" && "$@"
	stream_status=$?
	stop_jobs "$stream_server"
	return "$stream_status"
}

# Replaces the background stream, $stream_job, by a fresh one. After an outage TCP would back off
# for seconds.
restart_background_stream() {
	stop_background_stream
	stream_port=$((stream_port + 1))
	tcp_stream seconds "$((LOCKGAP_DURATION + patience))" >/dev/null 2>&1 &
	stream_job=$!
}

# Starts the first stream, and returns once it flows.
start_background_stream() {
	restart_background_stream
	wait_for "$patience" stream_got_through ||
		fail "no TCP stream got from $local_interface to $peer_interface"
}

stop_background_stream() {
	stop_jobs ${stream_job:+"$stream_job"}
	stream_job=
}

# Prints one counter, such as IpExt:InOctets, of the /proc/net/netstat on standard input.
netstat_counter() {
	awk -v wanted="$1" '
		$2 ~ /^[A-Z]/ { split($0, names); next }
		{ for (i = 2; i <= NF; i++) if ($1 names[i] == wanted) print $i }'
}

# Sets $segments. The protocols' counters, unlike a driver's, survive a reset and count only what
# arrived intact.
stream_got_through() {
	segments=$(netstat_counter TcpExt:TCPDelivered </proc/net/netstat)
	[ "$segments" -gt "$handshake_segments" ]
}

# Sets $traffic to words for what has reached the peer, and fails unless a stream got through.
measure_traffic() {
	stream_got_through || return
	bytes=$(in_peer cat /proc/net/netstat | netstat_counter IpExt:InOctets)
	# shellcheck disable=SC2034 # for the caller
	traffic="$bytes bytes, with $segments TCP segments acknowledged"
}
