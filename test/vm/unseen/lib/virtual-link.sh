#!/bin/sh
# The workload for network drivers without hardware: a TCP stream and pings in both directions
# between two namespaces, while the interfaces are queried and reconfigured.

# shellcheck source=../../../../workloads/guest/lib/common.sh
. /lockgap/lib/common.sh
# shellcheck source=../../../../workloads/guest/lib/jobs.sh
. /lockgap/lib/jobs.sh
# shellcheck source=../../../../workloads/guest/lib/network.sh
. /lockgap/lib/network.sh

keep_pinging() {
	while :; do
		"$@" >/dev/null 2>&1
		usleep 100000
	done
}

stream() {
	address_interfaces
	start_background_stream
	start keep_pinging ping -q -i 0.02 -s 2000 "$peer_address"
	start keep_pinging in_peer ping -q -i 0.02 "$local_address"
	start keep_reading /proc/net/dev "/sys/class/net/$local_interface"/statistics/?x_bytes \
		"/sys/class/net/$local_interface"/carrier "/sys/class/net/$local_interface"/mtu
	start in_turn \
		"ip -details -statistics link show" \
		"ifconfig $local_interface promisc" "ifconfig $local_interface allmulti" \
		"in_peer cat /proc/net/dev /proc/net/dev_mcast" \
		"ifconfig $local_interface -promisc" "ifconfig $local_interface -allmulti"
}

stop_streams() {
	stop_background_stream
	# shellcheck disable=SC2086 # one argument for each job
	stop_jobs $jobs
	measure_traffic || fail "no TCP stream got through"
}

# batch COMMAND...: runs them in one ip.
batch() {
	printf '%s\n' "$@" | ip -force -batch -
}

peer_batch() {
	printf '%s\n' "$@" | in_peer "$ip_program" -force -batch -
}

# bond0 aggregates its links with LACP. bond1 fails over by ARP, and faces a round robin.
drive_bonding() {
	local_interface=bond0
	peer_interface=bond0
	{
		batch "link add bond0 type bond mode 802.3ad miimon 100 lacp_rate fast" \
			"link add bond1 type bond mode active-backup arp_interval 100 arp_ip_target 198.51.100.2" \
			"link add a0 master bond0 type veth peer name b0 netns peer" \
			"link add a1 master bond0 type veth peer name b1 netns peer" \
			"link add a2 master bond1 type veth peer name b2 netns peer" \
			"link add a3 master bond1 type veth peer name b3 netns peer" \
			"link add a4 type veth peer name b4" "link set b4 up" \
			"address add 198.51.100.1/24 dev bond1" "link set bond1 up" &&
			peer_batch "link add bond0 type bond mode 802.3ad miimon 100 lacp_rate fast" \
				"link add bond1 type bond mode balance-rr miimon 100" \
				"link set b0 master bond0" "link set b1 master bond0" \
				"link set b2 master bond1" "link set b3 master bond1" \
				"address add 198.51.100.2/24 dev bond1" "link set bond1 up"
	} || fail "cannot create the bonds"
	stream
	start keep_pinging ping -q -i 0.02 198.51.100.2
	bond0=/sys/class/net/bond0/bonding
	bond1=/sys/class/net/bond1/bonding
	start keep_reading $bond0/* $bond1/* /sys/class/net/a[02]/bonding_slave/*
	start in_turn "cat /proc/net/bonding/*" "ethtool bond0" \
		"echo layer3+4 >$bond0/xmit_hash_policy" "echo a3 >$bond1/active_slave" \
		"echo 50 >$bond0/miimon" "echo all >$bond1/arp_validate" "echo 1 >$bond0/min_links" \
		"echo layer2 >$bond0/xmit_hash_policy" "echo a2 >$bond1/primary" \
		"echo 100 >$bond0/miimon" "echo none >$bond1/arp_validate" "echo 0 >$bond0/min_links"
	disrupt \
		"peer_batch 'link set b1 down' 'link set b2 down'" \
		"batch 'link add bond2 type bond mode balance-alb miimon 100' 'link set a4 master bond2' \
			'address add 203.0.113.1/24 dev bond2' 'link set bond2 up'" \
		"peer_batch 'link set b1 up' 'link set b2 up'" \
		"batch 'link set a0 nomaster' 'link set a0 master bond0'" \
		"batch 'link add link bond0 name tagged up type vlan id 5' 'link delete tagged'" \
		"batch 'link set bond0 mtu 1600' 'link set bond0 mtu 1500'" \
		"batch 'link set bond1 down' 'link set bond1 up' 'link delete bond2'"
	stop_streams
}

# The stream crosses the lower link. The interface "near" is reached through the internal bridge.
drive_macvlan() {
	local_interface=local0
	peer_interface=peer0
	{
		batch "link add lower0 type veth peer name lower1" "link set lower0 up" "link set lower1 up" \
			"link add link lower0 name local0 type macvlan mode bridge" \
			"link add link lower0 name near netns peer type macvlan mode bridge" \
			"link add link lower1 name peer0 netns peer type macvlan mode bridge" \
			"address add 198.51.100.1/24 dev local0" &&
			peer_batch "address add 198.51.100.2/24 dev near" "link set near up"
	} || fail "cannot create the interfaces"
	in_peer sysctl -qw net.ipv4.conf.all.arp_ignore=1
	stream
	start keep_pinging ping -q -i 0.02 198.51.100.2
	start keep_pinging ping -q -i 0.05 192.0.2.255
	start in_turn "ethtool local0" "ip maddress add 01:00:5e:00:01:02 dev local0" \
		"ip link set local0 type macvlan mode vepa" "ip link set local0 type macvlan mode bridge" \
		"ip maddress delete 01:00:5e:00:01:02 dev local0" "ethtool --show-features local0"
	disrupt \
		"batch 'link add link lower0 name spare up type macvlan mode source' \
			'link set spare type macvlan macaddr add 02:00:00:00:00:09'" \
		"batch 'link set local0 type macvlan bcqueuelen 500' \
			'link set spare address 02:00:00:00:00:08'" \
		"batch 'link add link local0 name tagged up type vlan id 5' 'link delete tagged'" \
		"batch 'link set lower0 mtu 1600' 'link set local0 mtu 1600' 'link set lower0 mtu 1500'" \
		"peer_batch 'link set near down' 'link set near up'" \
		"ethtool --offload lower0 tso off; ethtool --offload lower0 tso on" \
		"batch 'link set spare type macvlan macaddr flush' 'link delete spare'"
	stop_streams
}

drive_ipvlan() {
	local_interface=local0
	peer_interface=peer0
	{
		batch "link add lower0 type veth peer name lower1" "link set lower0 up" "link set lower1 up" \
			"link add link lower0 name local0 type ipvlan mode l2 bridge" \
			"link add link lower1 name peer0 netns peer type ipvlan mode l2 bridge"
	} || fail "cannot create the interfaces"
	stream
	start keep_pinging ping -q -i 0.05 192.0.2.255
	start in_turn "ethtool local0" "ip maddress add 01:00:5e:00:01:02 dev local0" \
		"ip link set local0 type ipvlan mode l2 vepa" "ip address add 198.51.100.1/24 dev local0" \
		"ip link set local0 type ipvlan mode l2 bridge" "ip address delete 198.51.100.1/24 dev local0" \
		"ip maddress delete 01:00:5e:00:01:02 dev local0"
	disrupt \
		"batch 'link add link lower0 name spare up type ipvlan mode l2' 'address add 203.0.113.1/24 dev spare'" \
		"batch 'link set lower0 mtu 1600' 'link set lower0 mtu 1500'" \
		"peer_batch 'link set peer0 down' 'link set peer0 up'" \
		"ethtool --offload lower0 tso off; ethtool --offload lower0 tso on" \
		"batch 'link delete spare'"
	stop_streams
}

# The stream enters the bridge by the port a0. The port a1 leads nowhere, and comes and goes.
drive_bridge() {
	local_interface=br0
	peer_interface=peer0
	batch "link add br0 type bridge ageing_time 100 mcast_querier 1" \
		"link add a0 up master br0 type veth peer name peer0 netns peer" \
		"link add a1 up master br0 type veth peer name b1" "link set b1 up" ||
		fail "cannot create the bridge"
	stream
	start keep_pinging ping -q -i 0.05 192.0.2.255
	start keep_reading /sys/class/net/br0/bridge/* /sys/class/net/a0/brport/*
	start in_turn "bridge -statistics fdb show" "bridge mdb add dev br0 port a0 grp 239.1.1.1" \
		"bridge fdb add 02:00:00:00:00:09 dev a0 master static" "bridge -details link show" \
		"bridge link set dev a0 cost 9 learning off" "bridge mdb show" \
		"bridge fdb delete 02:00:00:00:00:09 dev a0 master" \
		"bridge mdb delete dev br0 port a0 grp 239.1.1.1" "bridge link set dev a0 cost 4 learning on"
	disrupt \
		"batch 'link set br0 type bridge vlan_filtering 1'; bridge vlan add dev a0 vid 5" \
		"batch 'link set a1 nomaster' 'link set a1 master br0'" \
		"batch 'link set br0 type bridge mcast_snooping 0' 'link set br0 type bridge mcast_snooping 1'" \
		"peer_batch 'link set peer0 down' 'link set peer0 up'" \
		"batch 'link set br0 type bridge fdb_flush' 'link set br0 type bridge priority 100'" \
		"bridge vlan delete dev a0 vid 5; batch 'link set br0 type bridge vlan_filtering 0'"
	stop_streams
}

drive_vxlan() {
	local_interface=local0
	peer_interface=peer0
	{
		batch "link add lower0 up mtu 1600 type veth peer name lower1 mtu 1600 netns peer" \
			"address add 198.51.100.1/24 dev lower0" \
			"link add local0 type vxlan id 1 remote 198.51.100.2 dstport 4789 ageing 1" &&
			peer_batch "address add 198.51.100.2/24 dev lower1" "link set lower1 up" \
				"link add peer0 type vxlan id 1 remote 198.51.100.1 dstport 4789 ageing 1"
	} || fail "cannot create the tunnels"
	stream
	start in_turn "bridge -statistics fdb show" "ethtool local0" \
		"bridge fdb append 02:00:00:00:00:09 dev local0 dst 198.51.100.2" \
		"ip link set local0 type vxlan ttl 9 tos 4" \
		"bridge fdb delete 02:00:00:00:00:09 dev local0" "ip link set local0 type vxlan ttl 8 tos 0"
	disrupt \
		"batch 'link add spare up type vxlan id 2 group 239.1.1.1 dev lower0 dstport 4789'" \
		"batch 'link set local0 type vxlan nolearning' 'link set local0 type vxlan learning'" \
		"peer_batch 'link set peer0 down' 'link set peer0 up'" \
		"batch 'link set local0 mtu 1400' 'link set local0 mtu 1500' 'link delete spare'"
	stop_streams
}

# join_lower_links: lower0 here and lower1 at the peer, for an upper device to sit on.
join_lower_links() {
	local_interface=local0
	peer_interface=peer0
	{
		batch "link add lower0 up mtu 1600 type veth peer name lower1 mtu 1600 netns peer" \
			"address add 198.51.100.1/24 dev lower0" &&
			peer_batch "address add 198.51.100.2/24 dev lower1" "link set lower1 up"
	} || fail "cannot create the lower links"
}

# drive_upper SPARE SETTING...: streams over local0 while ip applies the settings in turn. SPARE
# describes a second interface, which comes and goes.
drive_upper() {
	spare=$1
	shift
	stream
	start keep_pinging ping -q -i 0.05 192.0.2.255
	for setting; do
		shift
		set -- "$@" "ip $setting"
	done
	start in_turn "ethtool local0" "$@"
	disrupt \
		"batch 'link add spare up $spare'" \
		"peer_batch 'link set peer0 down' 'link set peer0 up'" \
		"batch 'link set local0 mtu 1400' 'link set local0 mtu 1500' 'link delete spare'"
	stop_streams
}

drive_8021q() {
	join_lower_links
	batch "link add local0 link lower0 type vlan id 5"
	peer_batch "link add peer0 link lower1 type vlan id 5"
	start in_turn "cat /proc/net/vlan/*"
	drive_upper "link lower0 type vlan id 6" \
		"link set local0 type vlan reorder_hdr off ingress-qos-map 0:1 egress-qos-map 0:2" \
		"link set local0 type vlan reorder_hdr on ingress-qos-map 0:0 egress-qos-map 0:0"
}

drive_geneve() {
	join_lower_links
	batch "link add local0 type geneve id 1 remote 198.51.100.2"
	peer_batch "link add peer0 type geneve id 1 remote 198.51.100.1"
	drive_upper "type geneve id 2 remote 198.51.100.2" \
		"link set local0 type geneve ttl 9 tos 4" "link set local0 type geneve ttl 8 tos 0"
}

drive_ip_gre() {
	join_lower_links
	batch "link add local0 type gretap remote 198.51.100.2 key 1"
	peer_batch "link add peer0 type gretap remote 198.51.100.1 key 1"
	drive_upper "type gretap remote 198.51.100.2 key 2" \
		"link set local0 type gretap ttl 9 tos 4" "link set local0 type gretap ttl 8 tos 0"
}

drive_macsec() {
	join_lower_links
	key="0 pn 1 on key 01 11111111111111111111111111111111"
	batch "link add local0 link lower0 type macsec sci 1 encrypt on" "macsec add local0 tx sa $key" \
		"macsec add local0 rx sci 2" "macsec add local0 rx sci 2 sa $key"
	peer_batch "link add peer0 link lower1 type macsec sci 2 encrypt on" "macsec add peer0 tx sa $key" \
		"macsec add peer0 rx sci 1" "macsec add peer0 rx sci 1 sa $key"
	drive_upper "link lower0 type macsec sci 3" "-statistics macsec show" \
		"link set local0 type macsec replay on window 64" "macsec add local0 rx sci 9" \
		"link set local0 type macsec replay off" "macsec delete local0 rx sci 9"
}

drive_batman_adv() {
	join_lower_links
	batch "link add local0 up type batadv" "link set lower0 master local0" \
		"address add 203.0.113.1/24 dev local0" \
		"link add other0 up type veth peer name other1" "link set other1 up"
	peer_batch "link add peer0 up type batadv" "link set lower1 master peer0" \
		"address add 203.0.113.2/24 dev peer0"
	wait_for 20 ping -q -c 1 -W 1 203.0.113.2 || fail "the mesh found no route"
	drive_upper "type batadv" "maddress add 01:00:5e:00:01:02 dev local0" \
		"link set other0 master local0" "maddress delete 01:00:5e:00:01:02 dev local0" \
		"link set other0 nomaster"
}

drive_wireguard() {
	require_programs wg
	join_lower_links
	umask 077
	for key in local peer spare; do
		wg genkey | tee /run/$key.key | wg pubkey >/run/$key.pub
	done
	batch "link add local0 type wireguard"
	peer_batch "link add peer0 type wireguard"
	set_peer="wg set local0 peer $(cat /run/peer.pub)"
	set_spare="wg set local0 peer $(cat /run/spare.pub)"
	{
		wg set local0 listen-port 5000 private-key /run/local.key &&
			$set_peer endpoint 198.51.100.2:5000 allowed-ips 192.0.2.0/24 &&
			in_peer wg set peer0 listen-port 5000 private-key /run/peer.key \
				peer "$(cat /run/local.pub)" endpoint 198.51.100.1:5000 allowed-ips 192.0.2.0/24
	} || fail "cannot configure the tunnels"
	start in_turn "wg show all dump" "$set_peer persistent-keepalive 1" \
		"$set_spare endpoint 198.51.100.2:5001 allowed-ips 203.0.113.0/24 persistent-keepalive 1" \
		"wg set local0 fwmark 1" "$set_peer endpoint 198.51.100.2:5000 persistent-keepalive 2" \
		"$set_spare remove" "wg set local0 fwmark 0"
	drive_upper "type wireguard" "link set local0 txqueuelen 500"
}

drive_hsr() {
	local_interface=local0
	peer_interface=peer0
	{
		batch "link add a0 up type veth peer name b0 netns peer" \
			"link add a1 up type veth peer name b1 netns peer" \
			"link add a2 up type veth peer name a3" "link set a3 up" \
			"link add local0 type hsr slave1 a0 slave2 a1 version 1" &&
			peer_batch "link set b0 up" "link set b1 up" \
				"link add peer0 type hsr slave1 b0 slave2 b1 version 1"
	} || fail "cannot create the ring"
	start in_turn "cat /sys/kernel/debug/hsr/*/node_table"
	drive_upper "type hsr slave1 a2 slave2 a3" "link set a1 down" "link set a1 up" \
		"maddress add 01:00:5e:00:01:02 dev local0" "maddress delete 01:00:5e:00:01:02 dev local0"
}

drive_l2tp_eth() {
	join_lower_links
	tunnel="l2tp add tunnel encap udp udp_sport 5000 udp_dport 5000"
	session="l2tp add session seq both"
	{
		batch "$tunnel tunnel_id 1 peer_tunnel_id 2 local 198.51.100.1 remote 198.51.100.2" \
			"$session name local0 tunnel_id 1 session_id 1 peer_session_id 2" &&
			peer_batch "$tunnel tunnel_id 2 peer_tunnel_id 1 local 198.51.100.2 remote 198.51.100.1" \
				"$session name peer0 tunnel_id 2 session_id 2 peer_session_id 1"
	} || fail "cannot create the tunnels"
	start in_turn "cat /sys/kernel/debug/l2tp/tunnels"
	drive_upper "type veth" "-statistics l2tp show tunnel" "-statistics l2tp show session" \
		"$session name other0 tunnel_id 1 session_id 3 peer_session_id 4" "link set other0 up" \
		"l2tp del session tunnel_id 1 session_id 3"
	batch "l2tp del tunnel tunnel_id 1"
	peer_batch "l2tp del tunnel tunnel_id 2"
}

# GRO makes a veth receive through NAPI.
drive_veth() {
	local_interface=local0
	peer_interface=peer0
	queues="numtxqueues 2 numrxqueues 2"
	batch "link add local0 $queues type veth peer name peer0 $queues netns peer" ||
		fail "cannot create the pair"
	ethtool --offload local0 gro on tso off >/dev/null
	in_peer ethtool --offload peer0 gro on tso off >/dev/null
	start in_turn "ethtool --statistics local0" "ethtool --offload local0 gro off" \
		"ethtool --set-channels local0 rx 1" "ethtool --offload local0 gro on" \
		"ethtool --set-channels local0 rx 2"
	drive_upper "type veth" "link set local0 txqueuelen 500"
}

drive_ip6_gre() {
	join_lower_links
	batch "address add 2001:db8::1/64 dev lower0 nodad" \
		"link add local0 type ip6gretap local 2001:db8::1 remote 2001:db8::2 key 1"
	peer_batch "address add 2001:db8::2/64 dev lower1 nodad" \
		"link add peer0 type ip6gretap local 2001:db8::2 remote 2001:db8::1 key 1"
	drive_upper "type ip6gretap remote 2001:db8::2 key 2" \
		"link set local0 type ip6gretap hoplimit 9 tclass 04" \
		"link set local0 type ip6gretap hoplimit 8 tclass 00"
}

drive_sit() {
	join_lower_links
	batch "link add local0 type sit mode any local 198.51.100.1 remote 198.51.100.2"
	peer_batch "link add peer0 type sit mode any local 198.51.100.2 remote 198.51.100.1"
	drive_upper "type sit remote 198.51.100.3" \
		"link set local0 type sit mode any local 198.51.100.1 remote 198.51.100.2 ttl 9" \
		"link set local0 type sit mode any local 198.51.100.1 remote 198.51.100.2 ttl 8"
}

drive_sch_netem() {
	local_interface=local0
	peer_interface=peer0
	batch "link add local0 type veth peer name peer0 netns peer" || fail "cannot create the pair"
	find_program tc
	"$program" qdisc add dev local0 root netem delay 1ms || fail "cannot add the queue"
	start in_turn "$program -s qdisc show" "$program qdisc change dev local0 root netem delay 2ms 1ms loss 0.1%" \
		"$program qdisc change dev local0 root netem delay 1ms rate 100mbit"
	drive_upper "type veth" "link set local0 txqueuelen 500"
	batch "link delete local0"
}

# usb0 is the gadget's end, and usb1 the host's.
drive_usb_f_ecm() {
	local_interface=usb0
	peer_interface=usb1
	# The gadget fails to bind before its function is loaded.
	echo gadget.0 >/sys/bus/gadget/drivers/g_ether/bind
	wait_for 20 test -e /sys/class/net/usb1 || fail "the host found no Ethernet gadget"
	batch "link set usb1 netns peer"
	stream
	disrupt "batch 'link set usb0 mtu 1400' 'link set usb0 mtu 1500'" "ethtool -i usb0" \
		"batch 'link set usb0 down' 'link set usb0 up'"
	stop_streams
	wait_for 10 rmmod g_ether || fail "cannot remove the gadget"
}

# join_terminals NAME NAME: two pseudo-terminals in /run, as if on a null modem.
join_terminals() {
	start socat "pty,rawer,link=/run/$1" "pty,rawer,link=/run/$2"
	wait_for 20 test -e "/run/$2" || fail "socat made no terminals"
}

# attach_line TERMINAL INTERFACE OPTION...: sets $line_job.
attach_line() {
	terminal=$(readlink "/run/$1")
	expected=$2
	shift 2
	slattach -L "$@" "$terminal" &
	line_job=$!
	wait_for 10 test -e "/sys/class/net/$expected"
}

use_spare_line() {
	attach_line spare0 sl2 -p "$1" -k 5 -o 1 &&
		ifconfig sl2 198.51.100.1 pointopoint 198.51.100.2 up &&
		ping -q -c 3 -i 0.05 -W 1 -w 1 198.51.100.2
	stop_jobs "$line_job"
}

drive_slip() {
	require_programs socat slattach
	local_interface=sl0
	peer_interface=sl1
	join_terminals line0 line1
	join_terminals spare0 spare1
	attach_line line0 sl0 -p cslip || fail "slattach made no sl0"
	jobs="$jobs $line_job"
	attach_line line1 sl1 -p cslip || fail "slattach made no sl1"
	jobs="$jobs $line_job"
	batch "link set sl0 mtu 1500" "link set sl1 mtu 1500 netns peer"
	stream
	start in_turn "stty -F /run/line0" "ifconfig sl0 outfill 1" "ifconfig sl0 keepalive 200" \
		"cat /proc/tty/ldiscs" "ifconfig sl0 outfill 0" "ifconfig sl0 keepalive 0"
	disrupt \
		"batch 'link set sl0 mtu 2000' 'link set sl0 mtu 1500'" \
		"use_spare_line slip6" \
		"batch 'link set sl0 down' 'link set sl0 up'" \
		"peer_batch 'link set sl1 mtu 2000' 'link set sl1 mtu 1500'"
	stop_streams
}

use_spare_ppp() {
	timeout 2 pppd "$(readlink /run/spare0)" 198.51.100.1:198.51.100.2 &
	timeout 2 pppd "$(readlink /run/spare1)" noipdefault
	wait $!
}

ppp_is_up() {
	ip address show ppp0 | grep -q "inet $local_address"
} 2>/dev/null

drive_ppp_async() {
	require_programs socat pppd
	local_interface=ppp0
	peer_interface=ppp0
	mkdir -p /etc/ppp /var/run
	echo "115200 noauth local nodetach nolog noccp noipv6 lcp-echo-interval 1" >/etc/ppp/options
	join_terminals line0 line1
	join_terminals spare0 spare1
	start pppd "$(readlink /run/line0)" "$local_address:$peer_address"
	start in_peer pppd "$(readlink /run/line1)" noipdefault
	wait_for 20 ppp_is_up || fail "pppd made no link"
	stream
	disrupt \
		"batch 'link set ppp0 mtu 1400' 'link set ppp0 mtu 1500'" \
		use_spare_ppp \
		"stty -F /run/line0"
	stop_streams
}

patience=20
quieten_console
create_peer_namespace
case $LOCKGAP_MODULE in
8021q) drive_8021q ;;
batman_adv) drive_batman_adv ;;
geneve) drive_geneve ;;
ip_gre) drive_ip_gre ;;
macsec) drive_macsec ;;
hsr) drive_hsr ;;
ip6_gre) drive_ip6_gre ;;
ppp_async) drive_ppp_async ;;
veth) drive_veth ;;
sit) drive_sit ;;
sch_netem) drive_sch_netem ;;
usb_f_ecm) drive_usb_f_ecm ;;
l2tp_eth) drive_l2tp_eth ;;
wireguard) drive_wireguard ;;
bonding) drive_bonding ;;
bridge) drive_bridge ;;
ipvlan) drive_ipvlan ;;
macvlan) drive_macvlan ;;
slip) drive_slip ;;
vxlan) drive_vxlan ;;
*) fail "there are no steps for $LOCKGAP_MODULE" ;;
esac
echo "$LOCKGAP_MODULE: moved $traffic"
