// SPDX-License-Identifier: MIT OR GPL-2.0
/* The locks of a PHY and of its bus, and a link that is not adjusted while the PHY is stopped. */
#include <linux/etherdevice.h>
#include <linux/module.h>
#include <linux/phy.h>

#include "../harness.h"
#include "parent.h"

#define TWIN_PHY_ID 0x0f1f1f10

struct mac {
	spinlock_t lock;
	struct parent parent;
	struct mii_bus *bus;
	struct phy_device *phy;
	struct net_device *netdev;
	int racy_after_phy_unlock, safe_under_phy_lock;
	int racy_after_bus_unlock, safe_under_bus_lock;
	int racy_after_start, safe_while_stopped;
};

static int mac_read(struct mii_bus *bus, int address, int reg)
{
	struct mac *s = bus->priv;

	s->racy_after_bus_unlock++;
	s->safe_under_bus_lock++;
	if (reg == MII_PHYSID1)
		return upper_16_bits(TWIN_PHY_ID);
	return reg == MII_PHYSID2 ? lower_16_bits(TWIN_PHY_ID) : 0;
}

static int mac_write(struct mii_bus *bus, int address, int reg, u16 value)
{
	struct mac *s = bus->priv;

	s->safe_under_bus_lock++;
	return 0;
}

/* The link flaps, so that every poll adjusts it. */
static int flapping_read_status(struct phy_device *phy)
{
	struct mac *s = phy->mdio.bus->priv;

	s->racy_after_phy_unlock++;
	s->safe_under_phy_lock++;
	phy->link = phy->state != PHY_RUNNING;
	return phy_read(phy, MII_BMSR);
}

static void mac_adjust_link(struct net_device *netdev)
{
	struct mac *s = netdev->phydev->mdio.bus->priv;

	s->safe_under_phy_lock++;
	consume(s->racy_after_start);
	consume(s->safe_while_stopped);
}

static struct phy_driver flapping_driver = {
	PHY_ID_MATCH_EXACT(TWIN_PHY_ID),
	.name = "twin_phy",
	.features = PHY_BASIC_FEATURES,
	.read_status = flapping_read_status,
};

static const struct net_device_ops no_operations;

static int connect_phy(struct mac *s)
{
	int error;

	s->bus = devm_mdiobus_alloc(s->parent.dev);
	s->netdev = devm_alloc_etherdev(s->parent.dev, 0);
	if (!s->bus || !s->netdev)
		return -ENOMEM;
	s->netdev->netdev_ops = &no_operations;
	SET_NETDEV_DEV(s->netdev, s->parent.dev);
	strscpy(s->bus->id, "twin", sizeof(s->bus->id));
	s->bus->name = "twin_mdio";
	s->bus->priv = s;
	s->bus->read = mac_read;
	s->bus->write = mac_write;
	s->bus->phy_mask = ~1U;
	error = devm_mdiobus_register(s->parent.dev, s->bus);
	if (error)
		return error;
	s->phy = phy_find_first(s->bus);
	if (!s->phy)
		return -ENODEV;
	return phy_connect_direct(s->netdev, s->phy, mac_adjust_link, PHY_INTERFACE_MODE_MII);
}

static int mac_setup(struct mac *s)
{
	/* With no owner, so that the connected PHY cannot hold off the unloading. */
	int error = phy_drivers_register(&flapping_driver, 1, NULL);

	if (error)
		return error;
	error = parent_add(&s->parent, "twin_mac");
	if (error)
		goto remove_driver;
	error = connect_phy(s);
	if (!error) {
		phy_start(s->phy);
		return 0;
	}
	parent_remove(&s->parent);
remove_driver:
	phy_drivers_unregister(&flapping_driver, 1);
	return error;
}

static void mac_teardown(struct mac *s)
{
	phy_disconnect(s->phy);
	parent_remove(&s->parent);
	phy_drivers_unregister(&flapping_driver, 1);
}

static void take_phy_locks(struct mac *s)
{
	phy_trigger_machine(s->phy);

	scoped_guard(mutex, &s->phy->lock)
		s->safe_under_phy_lock++;
	s->racy_after_phy_unlock++;

	scoped_guard(mutex, &s->bus->mdio_lock)
		s->safe_under_bus_lock++;
	s->racy_after_bus_unlock++;
}

static void restart_phy(struct mac *s)
{
	phy_stop(s->phy);
	locked(s)
		s->safe_while_stopped++;
	phy_start(s->phy);
	locked(s)
		s->racy_after_start++;
}

const struct twin phy_twins[] = {
	RARE_TWIN(mac, mac_setup, take_phy_locks, restart_phy, mac_teardown),
	{}
};
