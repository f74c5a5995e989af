# shellcheck shell=sh
# Sourced by check.sh: the locks that only the core took must be named.

# holder VARIABLE FUNCTION LOCK: some finding has that function touch the variable under the lock.
holder() {
	holds default "any(.findings[] | select(.variable == \"$1\") | .accesses[];
		.function == \"$2\" and (.locks | index(\"$3\")))"
}

holder nic.racy_after_rtnl nic_change_mtu rtnl
holder nic_queue.racy_after_queue_unlock nic_xmit netdev_queue._xmit_lock
holder nic.racy_after_addr_unlock nic_set_rx_mode net_device.addr_list_lock
holder chip.racy_after_control_unlock volume_put snd_card.controls_rwsem
holder chip.racy_after_stream_unlock chip_pointer snd_pcm_group.lock
holder board.racy_after_unlock change_binding device.mutex
holder radio.racy change_radio wiphy.mtx
each_finding nic.racy_in_stats '.accesses[0].function == "nic_get_stats"'

# No rule promises this one, and the next two are seen to be held.
each_finding misc_user.racy 'any(.accesses[].observed_locks[]; .name == "misc_mtx")'
# shellcheck disable=SC2154 # from check.sh
[ "$arch" = arm64 ] || holds default 'all(.findings[].accesses[].lock_details[] |
	select(.taken_at == null and (.name | IN("rtnl", "netdev_queue._xmit_lock"))); .checked)'
