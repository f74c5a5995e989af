// SPDX-License-Identifier: MIT OR GPL-2.0
/* The wiphy's mutex, which mac80211 holds while it starts and stops a radio. */
#include <linux/etherdevice.h>
#include <net/mac80211.h>

#include "../harness.h"

struct radio {
	spinlock_t lock;
	struct ieee80211_hw *hw;
	struct device *parent;
	int racy, safe;
};

static struct ieee80211_channel channel = { .band = NL80211_BAND_2GHZ, .center_freq = 2412 };
static struct ieee80211_rate rates[] = {
	{ .bitrate = 10 }, { .bitrate = 20 }, { .bitrate = 55 }, { .bitrate = 110 },
};
static struct ieee80211_supported_band band = {
	.channels = &channel, .n_channels = 1, .bitrates = rates, .n_bitrates = ARRAY_SIZE(rates),
};

static void change_radio(struct ieee80211_hw *hw)
{
	struct radio *s = *(struct radio **)hw->priv;

	s->racy++;
	s->safe++;
}

static int radio_start(struct ieee80211_hw *hw)
{
	change_radio(hw);
	return 0;
}

#if SINCE(6, 11)
static void radio_stop(struct ieee80211_hw *hw, bool suspend)
#else
static void radio_stop(struct ieee80211_hw *hw)
#endif
{
	change_radio(hw);
}

static void unused_tx(struct ieee80211_hw *hw, struct ieee80211_tx_control *control,
		      struct sk_buff *skb)
{
	ieee80211_free_txskb(hw, skb);
}

static int radio_add_interface(struct ieee80211_hw *hw, struct ieee80211_vif *vif)
{
	return 0;
}

static void radio_remove_interface(struct ieee80211_hw *hw, struct ieee80211_vif *vif)
{
}

#if SINCE(6, 17)
static int radio_config(struct ieee80211_hw *hw, int radio, u32 changed)
#else
static int radio_config(struct ieee80211_hw *hw, u32 changed)
#endif
{
	return 0;
}

static void radio_configure_filter(struct ieee80211_hw *hw, unsigned int changed,
				   unsigned int *flags, u64 multicast)
{
	*flags = 0;
}

static const struct ieee80211_ops radio_ops = {
	.tx = unused_tx,
	.start = radio_start,
	.stop = radio_stop,
	.add_interface = radio_add_interface,
	.remove_interface = radio_remove_interface,
	.config = radio_config,
	.configure_filter = radio_configure_filter,
#if SINCE(6, 9)
	.wake_tx_queue = ieee80211_handle_wake_tx_queue,
	.add_chanctx = ieee80211_emulate_add_chanctx,
	.remove_chanctx = ieee80211_emulate_remove_chanctx,
	.change_chanctx = ieee80211_emulate_change_chanctx,
#endif
};

static int radio_setup(struct radio *s)
{
	u8 address[ETH_ALEN];
	int error = -ENOMEM;

	s->parent = __root_device_register("twin_wifi", NULL);
	if (IS_ERR(s->parent))
		return PTR_ERR(s->parent);
	s->hw = ieee80211_alloc_hw(sizeof(s), &radio_ops);
	if (!s->hw)
		goto unregister_parent;
	*(struct radio **)s->hw->priv = s;
	SET_IEEE80211_DEV(s->hw, s->parent);
	eth_random_addr(address);
	SET_IEEE80211_PERM_ADDR(s->hw, address);
	s->hw->wiphy->interface_modes = BIT(NL80211_IFTYPE_STATION);
	s->hw->wiphy->bands[NL80211_BAND_2GHZ] = &band;
	error = ieee80211_register_hw(s->hw);
	if (!error)
		return 0;
	ieee80211_free_hw(s->hw);
unregister_parent:
	root_device_unregister(s->parent);
	return error;
}

static void take_wiphy_lock(struct radio *s)
{
	wiphy_lock(s->hw->wiphy);
	s->safe++;
	wiphy_unlock(s->hw->wiphy);
	s->racy++;
}

static void radio_teardown(struct radio *s)
{
	ieee80211_unregister_hw(s->hw);
	ieee80211_free_hw(s->hw);
	root_device_unregister(s->parent);
}

const struct twin wifi_twins[] = {
	TWIN(radio, radio_setup, take_wiphy_lock, NULL, radio_teardown),
	{}
};
