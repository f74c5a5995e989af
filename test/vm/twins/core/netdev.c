// SPDX-License-Identifier: MIT OR GPL-2.0
/* The locks that the network core holds around a driver's callbacks. */
#include <linux/etherdevice.h>
#include <linux/ethtool.h>
#include <linux/rtnetlink.h>

#include "../harness.h"

#define QUEUE_COUNT 2

struct nic_queue {
	int racy_after_queue_unlock, safe_under_queue_lock;
	int racy_after_freeze, safe_while_frozen;
};

struct nic {
	spinlock_t lock;
	struct net_device *dev;
	struct nic_queue queues[QUEUE_COUNT];
	int racy_across_queues;
	int racy_after_rtnl, racy_in_stats, safe_under_rtnl;
	int racy_after_addr_unlock, racy_rx_mode_against_rtnl, safe_under_addr_lock;
};

static struct nic *nic_of(struct net_device *dev)
{
	return dev->ml_priv;
}

static u16 nic_select_queue(struct net_device *dev, struct sk_buff *skb, struct net_device *lower)
{
	return skb->mark % QUEUE_COUNT;
}

static netdev_tx_t nic_xmit(struct sk_buff *skb, struct net_device *dev)
{
	struct nic *s = nic_of(dev);
	struct nic_queue *queue = &s->queues[skb_get_queue_mapping(skb)];

	queue->racy_after_queue_unlock++;
	queue->safe_under_queue_lock++;
	queue->racy_after_freeze++;
	queue->safe_while_frozen++;
	s->racy_across_queues++;
	dev_consume_skb_any(skb);
	return NETDEV_TX_OK;
}

static int nic_change_mtu(struct net_device *dev, int mtu)
{
	struct nic *s = nic_of(dev);

	s->racy_after_rtnl++;
	s->racy_in_stats++;
	s->safe_under_rtnl++;
	s->racy_rx_mode_against_rtnl++;
	WRITE_ONCE(dev->mtu, mtu);
	return 0;
}

static void nic_get_stats(struct net_device *dev, struct rtnl_link_stats64 *stats)
{
	stats->tx_errors = nic_of(dev)->racy_in_stats;
}

static void nic_set_rx_mode(struct net_device *dev)
{
	struct nic *s = nic_of(dev);

	s->racy_after_addr_unlock++;
	s->racy_rx_mode_against_rtnl++;
	s->safe_under_addr_lock++;
}

static u32 nic_get_link(struct net_device *dev)
{
	return nic_of(dev)->safe_under_rtnl++ >= 0;
}

static const struct net_device_ops nic_ops = {
	.ndo_select_queue = nic_select_queue,
	.ndo_start_xmit = nic_xmit,
	.ndo_change_mtu = nic_change_mtu,
	.ndo_get_stats64 = nic_get_stats,
	.ndo_set_rx_mode = nic_set_rx_mode,
};

static const struct ethtool_ops nic_ethtool_ops = {
	.get_link = nic_get_link,
};

static int nic_setup(struct nic *s)
{
	int error;

	s->dev = alloc_netdev_mqs(0, "twin0", NET_NAME_PREDICTABLE, ether_setup, QUEUE_COUNT, 1);
	if (!s->dev)
		return -ENOMEM;
	s->dev->ml_priv = s;
	s->dev->netdev_ops = &nic_ops;
	s->dev->ethtool_ops = &nic_ethtool_ops;
	eth_hw_addr_random(s->dev);
	error = register_netdev(s->dev);
	if (error)
		free_netdev(s->dev);
	return error;
}

static void send_frame(struct net_device *dev, unsigned int queue)
{
	struct sk_buff *skb = alloc_skb(ETH_ZLEN, GFP_KERNEL);

	if (!skb)
		return;
	skb_put_zero(skb, ETH_ZLEN);
	skb_reset_network_header(skb);
	skb->dev = dev;
	skb->mark = queue;
	dev_queue_xmit(skb);
}

/* Joining a multicast group needs no rtnl. */
static void use_nic(struct nic *s)
{
	static const u8 group[ETH_ALEN] = { 0x01, 0x00, 0x5e, 0x00, 0x00, 0x42 };

	send_frame(s->dev, 0);
	if (!dev_mc_add(s->dev, group))
		dev_mc_del(s->dev, group);
}

static void take_core_locks(struct nic *s)
{
	struct netdev_queue *txq = netdev_get_tx_queue(s->dev, 0);

	send_frame(s->dev, 0);
	send_frame(s->dev, 1);

	rtnl_lock();
	s->safe_under_rtnl++;
	rtnl_unlock();
	s->racy_after_rtnl++;
	if (rtnl_trylock()) {
		s->safe_under_rtnl++;
		rtnl_unlock();
	}

	__netif_tx_lock_bh(txq);
	s->queues[0].safe_under_queue_lock++;
	__netif_tx_unlock_bh(txq);
	s->queues[0].racy_after_queue_unlock++;

	netif_tx_lock_bh(s->dev);
	s->queues[0].safe_while_frozen++;
	s->queues[1].safe_while_frozen++;
	netif_tx_unlock_bh(s->dev);
	s->queues[0].racy_after_freeze++;

	netif_addr_lock_bh(s->dev);
	s->safe_under_addr_lock++;
	netif_addr_unlock_bh(s->dev);
	s->racy_after_addr_unlock++;
}

static void nic_teardown(struct nic *s)
{
	unregister_netdev(s->dev);
	free_netdev(s->dev);
}

/* A driver that does its own locking gets none from the core. */
struct lockless_nic {
	spinlock_t lock;
	struct net_device *dev;
	int hidden_in_transmit;
};

static netdev_tx_t lockless_xmit(struct sk_buff *skb, struct net_device *dev)
{
	struct lockless_nic *s = dev->ml_priv;

	s->hidden_in_transmit++;
	dev_consume_skb_any(skb);
	return NETDEV_TX_OK;
}

static const struct net_device_ops lockless_ops = { .ndo_start_xmit = lockless_xmit };

static int lockless_setup(struct lockless_nic *s)
{
	int error;

	s->dev = alloc_netdev(0, "twin1", NET_NAME_PREDICTABLE, ether_setup);
	if (!s->dev)
		return -ENOMEM;
	s->dev->ml_priv = s;
	s->dev->netdev_ops = &lockless_ops;
	s->dev->priv_flags |= IFF_NO_QUEUE;
#if SINCE(6, 12)
	s->dev->lltx = true;
#else
	s->dev->features |= NETIF_F_LLTX;
#endif
	eth_hw_addr_random(s->dev);
	error = register_netdev(s->dev);
	if (error)
		free_netdev(s->dev);
	return error;
}

static void send_lockless(struct lockless_nic *s)
{
	send_frame(s->dev, 0);
}

static void lockless_teardown(struct lockless_nic *s)
{
	unregister_netdev(s->dev);
	free_netdev(s->dev);
}

/* It asks for its operations to run under the device's own lock. Older kernels have only rtnl. */
struct self_locked_nic {
	spinlock_t lock;
	struct net_device *dev;
	int racy, safe;
};

static u32 self_locked_get_link(struct net_device *dev)
{
	struct self_locked_nic *s = dev->ml_priv;

	s->racy++;
	return s->safe++ >= 0;
}

static int self_locked_change_mtu(struct net_device *dev, int mtu)
{
	self_locked_get_link(dev);
	WRITE_ONCE(dev->mtu, mtu);
	return 0;
}

static netdev_tx_t unused_xmit(struct sk_buff *skb, struct net_device *dev)
{
	dev_consume_skb_any(skb);
	return NETDEV_TX_OK;
}

static const struct net_device_ops self_locked_ops = {
	.ndo_start_xmit = unused_xmit,
	.ndo_change_mtu = self_locked_change_mtu,
};

static const struct ethtool_ops self_locked_ethtool_ops = { .get_link = self_locked_get_link };

static int self_locked_setup(struct self_locked_nic *s)
{
	int error;

	s->dev = alloc_netdev(0, "twin2", NET_NAME_PREDICTABLE, ether_setup);
	if (!s->dev)
		return -ENOMEM;
	s->dev->ml_priv = s;
	s->dev->netdev_ops = &self_locked_ops;
	s->dev->ethtool_ops = &self_locked_ethtool_ops;
#if SINCE(6, 15)
	s->dev->request_ops_lock = true;
#endif
	eth_hw_addr_random(s->dev);
	error = register_netdev(s->dev);
	if (error)
		free_netdev(s->dev);
	return error;
}

static void take_device_lock(struct self_locked_nic *s)
{
	netdev_lock(s->dev);
	s->safe++;
	netdev_unlock(s->dev);
	s->racy++;
}

static void self_locked_teardown(struct self_locked_nic *s)
{
	unregister_netdev(s->dev);
	free_netdev(s->dev);
}

const struct twin netdev_twins[] = {
	TWIN(self_locked_nic, self_locked_setup, take_device_lock, NULL, self_locked_teardown),
	TWIN(lockless_nic, lockless_setup, send_lockless, send_lockless, lockless_teardown),
	RARE_TWIN(nic, nic_setup, use_nic, take_core_locks, nic_teardown),
	{}
};
