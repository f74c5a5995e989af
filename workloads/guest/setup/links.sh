# shellcheck shell=sh
# Network devices that netlink makes. Each function makes a pair: localN here and peerN in the peer's
# namespace, where N counts the pairs. The first pair carries the stream, and the others pings.
# shellcheck disable=SC2034 # for the arguments, which are evaluated

pairs=0
lower_links=

use_network_library() {
	# shellcheck source=../lib/network.sh
	. /lockgap/lib/network.sh
	create_peer_namespace
}

peer_ip() {
	in_peer "${ip_program:?}" "$@"
}

# add_lower_link NAME: a veth between the namespaces, with that name at both ends.
add_lower_link() {
	overlook "/sys/class/net/$1"
	lower_links="$lower_links $1"
	ip link add "$1" mtu 1700 type veth peer name "$1" mtu 1700 netns peer
}

set_lower_links() {
	for link in $lower_links; do
		peer_ip link set "$link" "$1"
	done
}

# take_side local|peer: sets what the arguments of a kind may use.
take_side() {
	name=$1$pairs lower=lower$pairs id=$((pairs + 1))
	if [ "$1" = local ]; then
		side_ip=ip here=1 there=2
	else
		side_ip=peer_ip here=2 there=1
	fi
	near=10.$pairs.0.$here far=10.$pairs.0.$there near6=fd00:$pairs::$here far6=fd00:$pairs::$there
}

# finish_pair ARGUMENTS: has the pair changed while it works, and another like it come and go.
finish_pair() {
	if [ "$pairs" -gt 0 ]; then
		for side in peer local; do
			take_side $side
			$side_ip address add "10.$pairs.1.$here/24" dev "$name"
			$side_ip link set "$name" up
		done
		meanwhile "ping -q -c 20 -i 0.02 -W 1 -w 1 10.$pairs.1.2"
	fi
	take_side local
	change=$(eval echo "$1")
	id=$((id + 100)) far=10.$pairs.0.9 far6=fd00:$pairs::9
	meanwhile "ip link set $name ${change#link * }" "ip -details link show $name" \
		"ip link add spare$pairs up $(eval echo "$1")" "usleep 300000" "ip link delete spare$pairs" "sleep 1"
	pairs=$((pairs + 1))
}

# upper_link ARGUMENTS [COMMAND...]: a tunnel or another device on a lower link. The arguments of
# `ip link add`, and further commands of ip, may use $name, $lower, $id, $here, $there, and the lower
# link's addresses $near, $far, $near6 and $far6.
upper_link() {
	use_network_library
	arguments=$1
	shift
	add_lower_link "lower$pairs" || fail "cannot make a veth pair"
	for side in local peer; do
		take_side $side
		{
			printf '%s\n' "address add $near/24 dev $lower" "address add $near6/64 dev $lower nodad" \
				"link set $lower up"
			for command_line in "link add $name $arguments" "$@"; do
				eval echo "$command_line"
			done
		} | $side_ip -force -batch - || fail "cannot make a link with $arguments"
	done
	finish_pair "$arguments"
}

# master_link ARGUMENTS [PORTS]: a device that takes that many lower links as its ports, by default 1.
# One more port comes and goes.
master_link() {
	use_network_library
	for side in local peer; do
		take_side $side
		eval "$side_ip link add $name $1" || fail "cannot make a link with $1"
	done
	for port in $(seq "${2:-1}"); do
		add_lower_link "lower$pairs-$port"
		for side in local peer; do
			take_side $side
			printf '%s\n' "link set $lower-$port master $name" "link set $lower-$port up" | $side_ip -batch -
		done
	done
	add_lower_link "port$pairs"
	meanwhile "ip link set port$pairs down" "ip link set port$pairs master local$pairs" \
		"ip link set port$pairs up" "sleep 1" \
		"ip link set port$pairs nomaster"
	finish_pair "$1"
}

# paired_link ARGUMENTS: a kind that comes as a pair. Both ends stay here until a workload parts them.
paired_link() {
	use_network_library
	eval "ip link add local$pairs $1 peer name peer$pairs" || fail "cannot make a link with $1"
	finish_pair "$1"
}

# lone_link ARGUMENTS: a kind that leads nowhere.
lone_link() {
	use_network_library
	eval "ip link add lone$pairs $1" || fail "cannot make a link with $1"
	meanwhile "ip link add spare$pairs up $1" "usleep 300000" "ip link delete spare$pairs"
}
