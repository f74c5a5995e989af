// SPDX-License-Identifier: MIT
/* Set-up and teardown. */
#include <linux/interrupt.h>
#include <linux/netdevice.h>
#include <linux/pci.h>

#include "patterns.h"

struct life {
	spinlock_t lock;
	int safe_beside_lock_init, racy_in_helper_of_init;
	int safe_in_probe, racy_after_request_irq;
	int safe_in_open, safe_after_free_irq, racy_before_free_irq;
};

static void set_default(struct life *s) { s->racy_in_helper_of_init = 1; }

RULE(life, safe_beside_lock_init)
RULE(life, racy_in_helper_of_init)
ENTRY(life, initialises)
{
	s->safe_beside_lock_init = 1;
	spin_lock_init(&s->lock);
	set_default(s);
}
ENTRY(life, restores_default) { set_default(s); }

#define HANDLER(name)					\
	static irqreturn_t name(int irq, void *data)	\
	{						\
		struct life *s = data;			\
							\
		spin_lock(&s->lock);			\
		s->safe_in_probe++;			\
		s->racy_after_request_irq++;		\
		s->safe_in_open++;			\
		s->safe_after_free_irq++;		\
		s->racy_before_free_irq++;		\
		spin_unlock(&s->lock);			\
		return IRQ_HANDLED;			\
	}
HANDLER(first_handler)
HANDLER(second_handler)

static int probe(struct pci_dev *pdev, const struct pci_device_id *id)
{
	struct life *s = pci_get_drvdata(pdev);

	s->safe_in_probe = 0;
	if (request_irq(pdev->irq, first_handler, 0, "life", s))
		return -EBUSY;
	s->racy_after_request_irq = 0;
	return 0;
}

static void remove(struct pci_dev *pdev)
{
	struct life *s = pci_get_drvdata(pdev);

	s->racy_before_free_irq = 0;
	free_irq(pdev->irq, s);
	s->safe_after_free_irq = 0;
}
struct pci_driver driver = { .probe = probe, .remove = remove };

static int open(struct net_device *dev)
{
	struct life *s = netdev_priv(dev);

	s->safe_in_open = 0;
	return request_irq(dev->irq, second_handler, 0, "life", s);
}
const struct net_device_ops life_ops = { .ndo_open = open };

/* While one device is probed, the others are in use. */
static DEFINE_MUTEX(devices_lock);
static struct list_head racy_devices;
static int racy_device_count, safe_setting_of_only_device;

ENTRY(life, looks_up)
{
	mutex_lock(&devices_lock);
	show(list_first_entry(&racy_devices, struct pci_dev, bus_list)->irq);
	show(safe_setting_of_only_device++);
	mutex_unlock(&devices_lock);
}

static int probe_listed(struct pci_dev *pdev, const struct pci_device_id *id)
{
	safe_setting_of_only_device = pdev->irq;
	racy_device_count++;
	list_add_tail(&pdev->bus_list, &racy_devices);
	return 0;
}

static void remove_listed(struct pci_dev *pdev)
{
	mutex_lock(&devices_lock);
	racy_device_count--;
	mutex_unlock(&devices_lock);
}
struct pci_driver listing_driver = { .probe = probe_listed, .remove = remove_listed };

/* Not only a probe registers a device. */
struct late { spinlock_t lock; struct net_device *net; int hidden_before_registering, racy_after_registering; };

static int changes_mtu(struct net_device *dev, int mtu)
{
	struct late *s = netdev_priv(dev);

	guard(spinlock)(&s->lock);
	s->racy_after_registering++;
	return s->hidden_before_registering++;
}
const struct net_device_ops late_ops = { .ndo_change_mtu = changes_mtu };
ENTRY(late, registers)
{
	s->hidden_before_registering = command;
	show(register_netdev(s->net));
	s->racy_after_registering = command;
}
