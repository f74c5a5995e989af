#include "analyzer/base/knowledge/rules.h"

namespace lockgap::knowledge {
namespace {

Effects underDeviceLock(const Object& dev) {
  return underConfigurationLock(dev.at("device.mutex"));
}

void addBus(Table& t, const std::string& driver, const Object& dev) {
  callback(t, {driver + ".probe*"}, underDeviceLock(dev) + Effects{releaseOnReturn(published())});
  callback(t,
           {driver + ".remove*", driver + ".disconnect", driver + ".shutdown", driver + ".suspend",
            driver + ".resume", driver + ".freeze", driver + ".restore"},
           underDeviceLock(dev) + Effects{acquire(returned()), releaseOnReturn(published())});
}

void addLifeCycles(Table& t) {
  callback(t, {"module.init"}, {releaseOnReturn(published())});
  callback(t, {"module.exit"}, {acquire(returned())});

  addBus(t, "device_driver", arg(0));
  addBus(t, "pci_driver", arg(0).at("pci_dev.dev"));
  addBus(t, "platform_driver", arg(0).at("platform_device.dev"));
  addBus(t, "virtio_driver", arg(0).at("virtio_device.dev"));
  addBus(t, "usb_driver", arg(0).at("usb_interface.dev"));
  addBus(t, "i2c_driver", arg(0).at("i2c_client.dev"));
  addBus(t, "spi_driver", arg(0).at("spi_device.dev"));
  callback(t, {"pci_error_handlers.*"}, underDeviceLock(arg(0).at("pci_dev.dev")));
  callback(t, {"device.release", "kobj_type.release", "*devm_add_action*#1"}, {afterAll()});

  const Object asked = arg(0).tagged("power change asked for");
  const Object changed = arg(0).tagged("power changed");
  call(t,
       {"__pm_runtime_idle", "__pm_runtime_suspend", "__pm_runtime_resume", "pm_schedule_suspend"},
       {release(asked), acquire(changed)});
  callback(t, {"dev_pm_ops.runtime_*"},
           inTurn(changed) + Effects{acquire(asked), acquire(returned())});
  callback(t, {"dev_pm_ops.*"},
           underDeviceLock(arg(0)) + Effects{acquire(returned()), releaseOnReturn(published())});
}

/// Making or removing a file says nothing about other callbacks, so files have keys of their own.
void addFiles(Table& t) {
  const Object created = named("files created");
  const Object used = named("files used");
  const auto fileCallback = [&](Names callbacks, const Effects& effects) {
    callback(t, std::move(callbacks), Effects{acquire(created), releaseOnReturn(used)} + effects);
  };
  const auto opened = [](const Object& file) { return file.tagged("file"); };
  const auto uses = [&](const Object& file) {
    return Effects{acquire(opened(file)), releaseOnReturn(file.tagged("file used"))};
  };
  fileCallback({"file_operations.open", "proc_ops.proc_open"}, {releaseOnReturn(opened(arg(1)))});
  fileCallback({"file_operations.release", "proc_ops.proc_release"},
               {acquire(opened(arg(1))), acquire(arg(1).tagged("file used"))});
  fileCallback({"file_operations.*_iter", "proc_ops.proc_read_iter"},
               uses(arg(0).load("kiocb.ki_filp")));
  fileCallback({"file_operations.fasync"}, uses(arg(1)));
  fileCallback({"file_operations.*", "proc_ops.*"}, uses(arg(0)));
  // The core holds no lock around these.
  fileCallback({"seq_operations.*", "single_open*#1", "proc_create_single_data#3",
                "simple_attr_open#2", "simple_attr_open#3", "*_attribute.show", "*_attribute.store",
                "bin_attribute.*", "ctl_table.proc_handler"},
               {});
  callback(t, {"kernel_param_ops.*"}, underConfigurationLock(named("module.param_lock")));

  call(t,
       {"proc_create*", "debugfs_create_*", "sysfs_create_*", "device_create_*file",
        "device_add_group*", "kobject_*add", "misc_register", "cdev_add", "anon_inode_get*"},
       {release(created)});
  call(t,
       {"remove_proc_*", "proc_remove", "debugfs_remove*", "debugfs_lookup_and_remove",
        "sysfs_remove_*", "device_remove_*", "kobject_del", "kobject_put", "misc_deregister",
        "cdev_del"},
       {acquire(used)});
}

void addRegistration(Table& t) {
  call(t,
       {"*unregister*", "*deregister*", "device_del", "device_destroy", "device_release_driver",
        "cdev_device_del", "del_gendisk"},
       {release(published()), acquire(returned())});
  // These may probe at once, on another thread.
  call(t,
       {"*register_driver*", "*driver_register*", "*device_register*", "platform_device_add",
        "device_add", "device_attach", "driver_attach"},
       {release(published()), acquire(returned())});
  call(t, {"*register*", "device_create*", "cdev_device_add", "device_add_disk"},
       {release(published())});
}

} // namespace

void addDriverModelRules(Table& table) {
  addLifeCycles(table);
  addFiles(table);
  addRegistration(table);
}

} // namespace lockgap::knowledge
