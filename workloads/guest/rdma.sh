#!/bin/sh
# shellcheck source-path=SCRIPTDIR
# The workload for a software RDMA driver: two devices on a veth pair, with the verbs and connection
# manager utilities running between them while the exerciser works queues of its own.

# shellcheck source=lib/common.sh
. /lockgap/lib/common.sh
# shellcheck source=lib/network.sh
. /lockgap/lib/network.sh

reports=/run/rdma-reports

# Software RDMA works only in the first namespace, so both ends stay in it.
create_devices() {
	local_interface=veth0
	peer_interface=veth1
	ip -batch - <<-END || fail "cannot create a veth pair; add veth to the profile's stock_modules"
		link add $local_interface type veth peer name $peer_interface
		address add $local_address/24 dev $local_interface
		address add $peer_address/24 dev $peer_interface
		link set $local_interface up
		link set $peer_interface up
	END
	echo 1 >/proc/sys/net/ipv4/conf/all/accept_local
	link_type=${LOCKGAP_MODULE#rdma_}
	rdma link add local type "$link_type" netdev "$local_interface" ||
		fail "$LOCKGAP_MODULE offers no RDMA link type $link_type"
	rdma link add peer type "$link_type" netdev "$peer_interface" ||
		fail "$LOCKGAP_MODULE cannot make a second device"
}

remove_devices() {
	rdma link delete local
	rdma link delete peer
	ip link delete "$local_interface"
}

# find_gid DEVICE: sets $gid to the index of the device's IPv4 address.
find_gid() {
	for gid in 0 1 2 3; do
		read -r address <"/sys/class/infiniband/$1/ports/1/gids/$gid" || return 1
		case $address in 0000:0000:0000:0000:0000:ffff:*) return 0 ;; esac
	done 2>/dev/null
	return 1
}

# ping_pong TRANSPORT OPTION...: one run of both ends. They sleep on completion events (-e), since
# polling would take both CPUs.
ping_pong() {
	utility=ibv_$1_pingpong
	shift
	stream_port=$((stream_port + 1))
	"$utility" -e -p "$stream_port" -d peer -g "$peer_gid" "$@" >/dev/null &
	server=$!
	wait_for 3 is_listening "$server" "$stream_port" &&
		timeout 5 "$utility" -e -p "$stream_port" -d local -g "$local_gid" "$@" 127.0.0.1 >>$reports
	stop_jobs "$server"
}

use_connection_manager() {
	stream_port=$((stream_port + 1))
	rping -s -a "$peer_address" -p "$stream_port" -C 20 &
	server=$!
	usleep 500000
	timeout 3 rping -c -I "$local_address" -a "$peer_address" -p "$stream_port" -C 20
	stop_jobs "$server"
}

use_utilities() {
	in_turn \
		"ping_pong rc -n 200 -s 128 -r 16" \
		"ping_pong ud -n 50 -s 512 -r 16" \
		"ping_pong srq -n 50 -q 2 -r 16" \
		"use_connection_manager" \
		"ping_pong uc -n 50 -r 16" \
		"ping_pong rc -n 50 -s 8192 -r 16"
}

use_tools() {
	in_turn "ibv_devinfo -v" "rdma -d resource show qp" "rdma statistic show" \
		"rdma resource show cq" "rdma -d link show" "rdma resource show mr" "sleep 1"
}

require_programs rdma ibv_rc_pingpong exercise-rdma
quieten_console
create_devices
wait_for "$patience" find_gid local || fail "the RDMA device on $local_interface has no IPv4 address"
local_gid=$gid
wait_for "$patience" find_gid peer || fail "the RDMA device on $peer_interface has no IPv4 address"
peer_gid=$gid

: >$reports
use_utilities &
utilities_job=$!
use_tools &
tools_job=$!
result=$(exercise-rdma "$((LOCKGAP_DURATION * 1000))" "local/$local_gid" "peer/$peer_gid")
status=$?
stop_jobs "$utilities_job" "$tools_job"
remove_devices
[ "$status" -eq 0 ] || fail "the exerciser failed"

bytes=${result%% *}
runs=0
while read -r count unit _; do
	[ "$unit" = bytes ] || continue
	bytes=$((bytes + count))
	runs=$((runs + 1))
done <$reports
[ "$bytes" -gt 0 ] || fail "no RDMA operation completed"
echo "rdma: moved $bytes bytes in $runs ping-pong runs and ${result#* }"
