#include "analyzer/base/knowledge/rules.h"

namespace lockgap::knowledge {
namespace {

Object rtnl() {
  return named("rtnl");
}
Effects underRtnl() {
  return underConfigurationLock(rtnl());
}
/// Released when the device may transmit, and acquired by each transmission.
Object mayTransmit(const Object& dev) {
  return dev.tagged("may transmit");
}
/// Released by each transmission, and acquired when the queues are stopped.
Object transmitted(const Object& dev) {
  return dev.tagged("transmitted");
}
Object allQueuesLock(const Object& dev) {
  return dev.at("net_device.tx_global_lock");
}

void addNetDeviceCalls(Table& t) {
  const Object queueOwner = arg(0).load("netdev_queue.dev");
  // Taking rtnl orders the driver after the callbacks that the core ran under it. Unlocking it
  // releases nothing, so the driver's own sections only exclude each other, as under any lock.
  call(t, {"rtnl_lock"}, {lock(rtnl()), acquire(rtnl())});
  call(t, {"rtnl_lock_killable"}, {lock(rtnl()).when(ifZero()), acquire(rtnl())});
  call(t, {"rtnl_trylock"}, {lock(rtnl()).when(ifNotZero()), acquire(rtnl()).when(ifNotZero())});
  call(t, {"rtnl_unlock"}, {unlock(rtnl())});
  call(t, {"lock_sock_nested"}, {lock(arg(0).at("sock.sk_lock"))});
  call(t, {"release_sock"}, {unlock(arg(0).at("sock.sk_lock"))});

  call(t, {"netif_tx_lock"}, {lock(allQueuesLock(arg(0)))});
  call(t, {"netif_tx_unlock"}, {unlock(allQueuesLock(arg(0)))});
  call(t, {"netif_tx_start_queue", "netif_tx_wake_queue"}, {release(mayTransmit(queueOwner))});
  call(t, {"netif_carrier_on", "netif_device_attach"}, {release(mayTransmit(arg(0)))});
  // Stopping a queue is ordered after the transmissions that have returned. One that is still
  // running has released nothing yet, so it can race with what follows.
  call(t, {"netif_tx_stop_queue"}, {acquire(transmitted(queueOwner))});
  call(t,
       {"netif_tx_disable", "netif_tx_stop_all_queues", "netif_carrier_off", "netif_device_detach"},
       {acquire(transmitted(arg(0)))});
  call(t, {"unregister_netdev"}, {release(rtnl()), afterAll()});

  call(t, {"napi_enable", "napi_schedule_prep", "__napi_schedule*"}, {post(arg(0))});
  call(t, {"napi_disable", "napi_synchronize", "__netif_napi_del"}, {acquire(arg(0))});
  callback(t, {"netif_napi_add_weight#2", "netif_napi_add#2"},
           {event(LOCKGAP_RUN_SERIAL, arg(0)), acquire(device())});
}

void addNetDeviceCallbacks(Table& t) {
  const Object queueLock = arg(1)
                               .load("net_device._tx")
                               .element("netdev_queue", arg(0).load("sk_buff.queue_mapping"))
                               .at("netdev_queue._xmit_lock");
  const Effects transmits = {acquire(mayTransmit(arg(1))), releaseOnReturn(transmitted(arg(1)))};
  // netif_tx_lock() freezes every queue, as if each transmission held its lock for reading.
  callback(t, {"net_device_ops.ndo_start_xmit"},
           Effects{lock(allQueuesLock(arg(1))).shared(), lock(queueLock)} + transmits);
  callback(t, {"net_device_ops.ndo_features_check"}, transmits);
  callback(t, {"net_device_ops.ndo_tx_timeout"},
           {lock(allQueuesLock(arg(0))), acquire(mayTransmit(arg(0))),
            releaseOnReturn(transmitted(arg(0)))});
  callback(t,
           {"net_device_ops.ndo_select_queue", "net_device_ops.ndo_xdp_xmit",
            "net_device_ops.ndo_xsk_wakeup", "net_device_ops.ndo_poll_controller",
            "net_device_ops.ndo_rx_flow_steer"},
           {acquire(mayTransmit(arg(0))), releaseOnReturn(transmitted(arg(0)))});
  // Most of its callers hold rtnl as well, but not all.
  const Condition rtnlIsHeld = ifTrue("rtnl_is_locked");
  callback(t, {"net_device_ops.ndo_set_rx_mode"},
           {lock(rtnl()).when(rtnlIsHeld), acquire(rtnl()).when(rtnlIsHeld),
            lock(arg(0).at("net_device.addr_list_lock")), acquire(mayTransmit(arg(0)))});
  callback(t, {"net_device_ops.ndo_get_stats*", "net_device_ops.ndo_get_iflink"}, {});
  callback(t, {"net_device_ops.ndo_open"},
           underRtnl() + Effects{releaseOnReturn(mayTransmit(arg(0)))});
  callback(t, {"net_device_ops.ndo_stop"}, underRtnl() + Effects{acquire(transmitted(arg(0)))});
  callback(t, {"net_device.priv_destructor"}, {afterAll()});
  callback(t,
           {"net_device_ops.*", "ethtool_ops.*", "rtnl_link_ops.*", "dcbnl_rtnl_ops.*",
            "netdev_stat_ops.*"},
           underRtnl());
  // Unless the driver asks for its callbacks to be unlocked, which few do.
  callback(t, {"flow_block_cb_setup_simple#2", "flow_block_cb_alloc#0"}, underRtnl());
  callback(t, {"genl_ops.*", "genl_small_ops.*"}, underConfigurationLock(named("genl_mutex")));
  callback(t, {"pernet_operations.init"}, {releaseOnReturn(published())});
  callback(t, {"pernet_operations.*exit*"}, {afterAll()});
}

/// Before 6.7 mac80211 holds one of several mutexes where it now holds the wiphy's. They are
/// taken as one, which can hide a race between two of those callbacks but not invent one.
void addWifi(Table& t) {
  const Object configured = named("mac80211 configuration");
  const Effects sleeps = underConfigurationLock(arg(0).load("ieee80211_hw.wiphy").at("wiphy.mtx")) +
                         Effects{releaseOnReturn(configured)};
  callback(t,
           {"ieee80211_ops.tx", "ieee80211_ops.wake_tx_queue", "ieee80211_ops.sta_notify",
            "ieee80211_ops.set_tim", "ieee80211_ops.prepare_multicast",
            "ieee80211_ops.sta_rate_tbl_update", "ieee80211_ops.update_tkip_key",
            "ieee80211_ops.*_buffered_frames", "ieee80211_ops.event_callback",
            "ieee80211_iterate_*#1", "ieee80211_iterate_*#2"},
           {acquire(configured)});
  callback(t, {"ieee80211_ops.stop", "ieee80211_ops.remove_interface", "ieee80211_ops.sta_remove"},
           sleeps + Effects{acquire(returned())});
  callback(t, {"ieee80211_ops.*"}, sleeps);
  callback(t, {"cfg80211_ops.*"}, underConfigurationLock(arg(0).at("wiphy.mtx")));
}

void addRdma(Table& t) {
  callback(t,
           {"ib_device_ops.create_*", "ib_device_ops.alloc_*", "ib_device_ops.reg_user_mr",
            "ib_device_ops.get_dma_mr"},
           {releaseOnReturn(published())});
  callback(t, {"ib_device_ops.destroy_*", "ib_device_ops.dealloc_*", "ib_device_ops.dereg_mr"},
           {acquire(returned())});
  callback(t, {"ib_device_ops.*"}, {});
}

} // namespace

void addNetRules(Table& table) {
  addNetDeviceCalls(table);
  addNetDeviceCallbacks(table);
  addWifi(table);
  addRdma(table);
  table.types.push_back(
      {TypeKind::Unshared,
       {"sk_buff", "skb_shared_info", "skb_frag", "bio_vec", "napi_struct", "netdev_queue", "dql",
        "ethhdr", "vlan_ethhdr", "iphdr", "ipv6hdr", "tcphdr", "udphdr", "ieee80211_hdr",
        "ieee80211_mgmt", "ieee80211_tx_info", "ieee80211_rx_status", "virtio_net_hdr*"}});
  table.types.push_back(
      {TypeKind::Statistics,
       {"net_device_stats", "net_device_core_stats", "rtnl_link_stats*", "pcpu_*stats",
        "iw_statistics", "ieee80211_low_level_stats", "gnet_stats_*", "rdma_hw_stats"}});
  table.unsharedBuffers = {"sk_buff.data", "sk_buff.head", "snd_pcm_runtime.dma_area"};
}

} // namespace lockgap::knowledge
