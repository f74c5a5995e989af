# shellcheck shell=sh
# The advice for causes.tsv, followed. `edit FILE SED-ARGUMENT...` changes a file under drivers/net.

# The two ends of a section under that lock, as sed's replacement text.
take() { printf '%s' "{ unsigned long saved; spin_lock_irqsave(\\&$1, saved);"; }
release() { printf '%s' "spin_unlock_irqrestore(\\&$1, saved); }"; }

fix_8139cp() {
	# The reads are inside the netif_msg_*() macros.
	for kind in intr rx_status rx_err tx_done tx_err tx_queued; do
		bit=NETIF_MSG_$(echo $kind | tr '[:lower:]' '[:upper:]')
		edit ethernet/realtek/8139cp.c "/^#include <linux.uaccess.h>/a\\
#undef netif_msg_$kind\\
#define netif_msg_$kind(p) (READ_ONCE((p)->msg_enable) & $bit)"
	done
	edit ethernet/realtek/8139cp.c 's/cp->msg_enable = \(value\);/WRITE_ONCE(cp->msg_enable, \1);/'
}

fix_8139too() {
	edit ethernet/realtek/8139too.c \
		-e "/^static void rtl8139_rx_err/,/^}/s/RTL_W32 (RxConfig, .*;/$(take 'tp->lock') & $(release 'tp->lock')/" \
		-e 's/= \(tp->xstats\.[a-z_]*\);/= data_race(\1);/'
}

fix_e100() {
	edit ethernet/intel/e100.c \
		-e 's/} flags\([[:space:]]*____cacheline_aligned;\)/}; unsigned long flags\1/' \
		-e 's/nic->flags |= \([a-z_0-9]*\);/set_bit(ilog2(\1), \&nic->flags);/' \
		-e 's/nic->flags &= ~\([a-z_0-9]*\);/clear_bit(ilog2(\1), \&nic->flags);/' \
		-e 's/nic->flags & \([a-z_0-9]*\)/test_bit(ilog2(\1), \&nic->flags)/' \
		-e 's/\(data\[i++\] = \)\(nic->[a-z_]*\);/\1data_race(\2);/'
}

fix_e1000() {
	lock='adapter->stats_lock'
	edit ethernet/intel/e1000/e1000_main.c \
		"/^static void e1000_watchdog(.*)$/,/^}/s/hw->collision_delta = .*;/$(take $lock) & $(release $lock)/"
	edit ethernet/intel/e1000/e1000_hw.c \
		-e "/^void e1000_update_adaptive/,/^}/s/^{/{ struct e1000_adapter *adapter = hw->back; $(take $lock)/" \
		-e "/^void e1000_update_adaptive/,/^}/s/^}/$(release $lock) }/"
	edit ethernet/intel/e1000/e1000_ethtool.c 's/\(data\[i\] = \)\(\*(u[0-9]* \*)p\);/\1data_race(\2);/'
}

fix_vmxnet3() {
	edit vmxnet3/vmxnet3_int.h \
		-e 's/VMXNET3_INC_RING_IDX_ONLY(\(ring->next2comp\), .*/WRITE_ONCE(\1, (\1 + 1) % ring->size);/' \
		-e '/^vmxnet3_cmd_ring_desc_avail/,/^}/s/ring->next2comp/READ_ONCE(&)/'
	edit vmxnet3/vmxnet3_ethtool.c \
		-e 's/= \(.*\.next2comp\);/= READ_ONCE(\1);/' \
		-e 's/= \(.*\.next2fill\);/= data_race(\1);/'
}
