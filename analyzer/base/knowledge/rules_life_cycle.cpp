#include "analyzer/base/knowledge/rules.h"

namespace lockgap::knowledge {
namespace {

using namespace activity;

void addSetUpAndTeardown(Table& t) {
  t.activities.push_back(
      {{"module.init", "*_driver.probe*", "pernet_operations.init", "component_ops.bind",
        "component_master_ops.bind", "request_firmware_nowait#6"},
       other,
       all});
  // Tasks are frozen, and drivers silence the device in ways that the source does not show.
  t.activities.push_back(
      {{"dev_pm_ops.*", "*_driver.suspend", "*_driver.*resume*", "*_driver.freeze",
        "*_driver.restore", "*_driver.shutdown", "pci_error_handlers.*", "ieee80211_ops.suspend",
        "ieee80211_ops.resume", "cfg80211_ops.suspend", "cfg80211_ops.resume",
        "snd_ac97_build_ops.suspend", "snd_ac97_build_ops.resume", "hda_codec_ops.suspend",
        "hda_codec_ops.resume"},
       other,
       all});
  // The last reference has gone.
  t.activities.push_back(
      {{"device.release", "*_type.release", "*.private_free", "*.dev_free", "*devm_add_action*#1",
        "net_device.priv_destructor", "call_rcu*#1", "pernet_operations.*exit*",
        "video_device.release", "v4l2_device.release"},
       other,
       all});
  t.activities.push_back({{"module.exit", "*_driver.remove*", "*_driver.disconnect",
                           "component_ops.unbind", "component_master_ops.unbind"},
                          other,
                          none,
                          "task",
                          true});
  t.transitions.push_back({{"*unregister*", "*deregister*", "snd_card_free*",
                            "snd_card_disconnect*", "device_del", "cdev_del", "del_gendisk"},
                           none,
                           all,
                           true});
}

void addDeferredWork(Table& t) {
  t.activities.push_back({{"request_threaded_irq#1", "request_any_context_irq#1",
                           "devm_request_threaded_irq#2", "devm_request_any_context_irq#2"},
                          interrupt,
                          none,
                          "hardirq"});
  t.activities.push_back({{"request_threaded_irq#2", "devm_request_threaded_irq#3"}, interrupt});
  t.transitions.push_back({{"*request_threaded_irq", "*request_any_context_irq"}, interrupt});
  t.transitions.push_back(
      {{"free_irq", "devm_free_irq", "disable_irq", "synchronize_irq"}, none, interrupt});

  t.activities.push_back({{"timer_list.function", "init_timer_key#1", "init_timer_on_stack_key#1"},
                          timer,
                          none,
                          "softirq"});
  t.activities.push_back({{"hrtimer.function"}, timer, none, "hardirq"});
  t.transitions.push_back({{"add_timer*", "mod_timer*", "hrtimer_start_range_ns"}, timer});
  t.transitions.push_back(
      {{"del_timer_sync", "timer_delete_sync", "timer_shutdown_sync", "hrtimer_cancel"},
       none,
       timer});

  t.activities.push_back({{"work_struct.func", "kthread_work.func"}, work});
  t.transitions.push_back({{"*queue_work*", "*queue_delayed_work*", "*mod_delayed_work*"}, work});
  t.transitions.push_back(
      {{"*cancel_work_sync", "*cancel_delayed_work_sync", "flush_work", "flush_delayed_work",
        "disable_*work_sync", "*flush_workqueue", "drain_workqueue", "destroy_workqueue"},
       none,
       work});

  t.activities.push_back({{"kthread_create_on_*#0"}, thread});
  t.transitions.push_back({{"wake_up_process", "kthread_unpark"}, thread});
  t.transitions.push_back({{"kthread_stop*", "kthread_park"}, none, thread});

  t.activities.push_back(
      {{"netif_napi_add*#2", "tasklet_struct.*", "tasklet_setup#1", "tasklet_init#1"},
       poll,
       none,
       "softirq"});
  t.transitions.push_back({{"napi_enable", "tasklet_*schedule", "tasklet_enable"}, poll});
  t.transitions.push_back({{"tasklet_kill", "tasklet_disable*"}, none, poll});
  // Drivers stop their queues before NAPI, so this is taken to end transmission too.
  t.transitions.push_back({{"napi_disable", "napi_synchronize"}, none, poll | transmit});
}

void addNetwork(Table& t) {
  t.activities.push_back({{"net_device_ops.ndo_open"}, network, background});
  t.activities.push_back({{"net_device_ops.ndo_poll_controller"}, poll, none, "hardirq"});
  t.activities.push_back({{"net_device_ops.ndo_stop"}, network, transmit});
  t.activities.push_back({{"net_device_ops.ndo_init", "net_device_ops.ndo_uninit"}, network, all});
  t.activities.push_back(
      {{"ieee80211_ops.start", "ieee80211_ops.stop", "ieee80211_ops.*_interface",
        "ieee80211_ops.sta_state", "ieee80211_ops.sta_add", "ieee80211_ops.sta_remove"},
       network,
       background});
  t.activities.push_back(
      {{"net_device_ops.ndo_start_xmit", "net_device_ops.ndo_tx_timeout",
        "net_device_ops.ndo_xdp_xmit", "ieee80211_ops.tx", "ieee80211_ops.wake_tx_queue"},
       transmit,
       none,
       "softirq"});
  t.activities.push_back({{"net_device_ops.*", "ethtool_ops.*", "dcbnl_rtnl_ops.*",
                           "ieee80211_ops.*", "cfg80211_ops.*"},
                          network});
  t.transitions.push_back(
      {{"register_netdev*", "devm_register_netdev", "ieee80211_register_hw"}, network});
  t.transitions.push_back(
      {{"unregister_netdev*", "ieee80211_unregister_hw"}, none, network | transmit | poll});
  t.transitions.push_back({{"netif_tx_start_queue", "netif_tx_wake_queue"}, transmit});
  t.transitions.push_back({{"netif_tx_disable", "netif_tx_stop_queue", "netif_tx_stop_all_queues",
                            "netif_device_detach", "ieee80211_stop_queues"},
                           none,
                           transmit});
}

void addSound(Table& t) {
  // Handlers and timers leave a stream alone until it is triggered.
  t.activities.push_back({{"snd_pcm_ops.open", "snd_pcm_ops.close", "snd_pcm_ops.hw_params",
                           "snd_pcm_ops.hw_free", "snd_pcm_ops.prepare", "snd_pcm_ops.sync_stop",
                           "snd_rawmidi_ops.open", "snd_rawmidi_ops.close"},
                          sound,
                          stream | background});
  t.activities.push_back({{"snd_pcm_ops.*", "snd_rawmidi_ops.*"}, stream});
  t.activities.push_back({{"snd_kcontrol*"}, sound});
  t.transitions.push_back({{"snd_card_register"}, sound | stream});
}

void addFileLifetimes(Table& t) {
  t.activities.push_back(
      {{"file_operations.*", "proc_ops.*", "seq_operations.*", "single_open*#1", "*_attribute.*"},
       file});
  t.transitions.push_back({{"misc_register", "cdev_add", "cdev_device_add", "__register_chrdev",
                            "proc_create*", "device_create_file", "sysfs_create_group"},
                           file});
  t.transitions.push_back({{"misc_deregister", "remove_proc_*", "proc_remove", "debugfs_remove*",
                            "device_remove_file", "sysfs_remove_group"},
                           none,
                           file});
}

} // namespace

void addLifeCycleRules(Table& table) {
  addSetUpAndTeardown(table);
  addDeferredWork(table);
  addNetwork(table);
  addSound(table);
  addFileLifetimes(table);
  table.immediateCallbacks = {"*iter*#*",          "*for_each*#*",  "*walk*#*",      "*_sync*#*",
                              "*sort*#*",          "bsearch#*",     "*find*#*",      "*match*#*",
                              "*call_function*#*", "*_each_cpu*#*", "stop_machine#*"};
  table.lifeCycleWords = {"*init",    "initialize", "setup",   "alloc",    "create",    "probe",
                          "attach",   "open",       "load",    "*reset",   "rebuild",   "restart",
                          "recover*", "resume",     "suspend", "shutdown", "close",     "free",
                          "release",  "destroy",    "cleanup", "detach",   "*register", "unload"};
}

} // namespace lockgap::knowledge
