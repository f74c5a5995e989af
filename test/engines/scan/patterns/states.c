// SPDX-License-Identifier: MIT
/* States of an object that keep others away, each beside a variant in which they do not. */
#include <linux/kref.h>
#include <linux/netdevice.h>
#include <linux/workqueue.h>

#include "patterns.h"

struct states {
	spinlock_t lock;
	struct kref users;
	struct work_struct first, second, elsewhere;
	struct workqueue_struct *ordered;
	bool enabled;
	int hidden_once_disabled, racy_before_disabling;
	int hidden_in_release, racy_before_put;
	int safe_on_ordered_queue, racy_across_queues;
	int safe_after_cancel, racy_after_other_cancel;
	int hidden_in_standby;
	int hidden_while_opening, safe_while_closed, racy_once_reopened;
	int safe_while_detached, racy_once_attached;
	struct net_device *dev;
	int *hidden_followed, *racy_freed;
};

ENTRY(states, works_if_enabled)
{
	guard(spinlock)(&s->lock);
	if (READ_ONCE(s->enabled)) {
		s->hidden_once_disabled++;
		s->racy_before_disabling++;
	}
}

ENTRY(states, disables)
{
	s->racy_before_disabling++;
	spin_lock(&s->lock);
	WRITE_ONCE(s->enabled, false);
	spin_unlock(&s->lock);
	s->hidden_once_disabled++;
}

static void release(struct kref *users)
{
	container_of(users, struct states, users)->hidden_in_release++;
}
RULE(states, hidden_in_release)
RULE(states, racy_before_put)
ENTRY(states, lets_go) { s->racy_before_put++; kref_put(&s->users, release); }

static void first_work(struct work_struct *work)
{
	struct states *s = container_of(work, struct states, first);

	guard(spinlock)(&s->lock);
	s->safe_on_ordered_queue++;
	s->racy_across_queues++;
	s->safe_after_cancel++;
	s->racy_after_other_cancel++;
}

static void second_work(struct work_struct *work)
{
	container_of(work, struct states, second)->safe_on_ordered_queue++;
}

static void work_elsewhere(struct work_struct *work)
{
	container_of(work, struct states, elsewhere)->racy_across_queues++;
}

ENTRY(states, makes_work)
{
	s->ordered = alloc_ordered_workqueue("states", 0);
	INIT_WORK(&s->first, first_work);
	INIT_WORK(&s->second, second_work);
	INIT_WORK(&s->elsewhere, work_elsewhere);
}

ENTRY(states, queues_work)
{
	queue_work(s->ordered, &s->first);
	queue_work(s->ordered, &s->second);
	schedule_work(&s->elsewhere);
}

ENTRY(states, cancels_work)
{
	cancel_work_sync(&s->elsewhere);
	s->racy_after_other_cancel++;
	cancel_work_sync(&s->first);
	s->safe_after_cancel++;
}

RULE(states, hidden_in_standby)
static int stands_by(struct device *dev)
{
	((struct states *)dev_get_drvdata(dev))->hidden_in_standby++;
	return 0;
}
const struct dev_pm_ops standby_ops = { .runtime_suspend = stands_by };

static netdev_tx_t transmits(struct sk_buff *skb, struct net_device *dev)
{
	struct states *s = netdev_priv(dev);

	guard(spinlock)(&s->lock);
	s->hidden_while_opening++;
	s->safe_while_closed++;
	s->racy_once_reopened++;
	return NETDEV_TX_OK;
}

static int opens(struct net_device *dev)
{
	netif_start_queue(dev);
	((struct states *)netdev_priv(dev))->hidden_while_opening++;
	return 0;
}

static int reopens(struct net_device *dev, int mtu)
{
	struct states *s = netdev_priv(dev);

	dev_close(dev);
	s->safe_while_closed++;
	dev_open(dev, NULL);
	s->racy_once_reopened++;
	return 0;
}

static int configures(struct net_device *dev, void *address)
{
	struct states *s = netdev_priv(dev);

	guard(spinlock)(&s->lock);
	s->safe_while_detached++;
	s->racy_once_attached++;
	return 0;
}

ENTRY(states, recovers)
{
	netif_device_detach(s->dev);
	s->safe_while_detached++;
	netif_device_attach(s->dev);
	s->racy_once_attached++;
}

const struct net_device_ops states_ops = {
	.ndo_set_mac_address = configures,
	.ndo_open = opens, .ndo_start_xmit = transmits, .ndo_change_mtu = reopens,
};

ENTRY(states, sets_pointer) { guard(spinlock)(&s->lock); s->hidden_followed = kmalloc(4, GFP_ATOMIC); }
ENTRY(states, follows_pointer) { show(*s->hidden_followed); }

ENTRY(states, replaces_pointer)
{
	guard(spinlock)(&s->lock);
	kfree(s->racy_freed);
	s->racy_freed = kmalloc(4, GFP_ATOMIC);
}
ENTRY(states, follows_replaced) { show(*s->racy_freed); }
