// SPDX-License-Identifier: MIT OR GPL-2.0
/* A driver for QEMU's watchdog, with a race that only its node and its attribute can reach. */
#include <linux/miscdevice.h>
#include <linux/module.h>
#include <linux/pci.h>

static struct gauge {
	/* Guards the others. */
	struct mutex lock;
	unsigned long racy_level;
	unsigned long safe_level;
} gauge = { .lock = __MUTEX_INITIALIZER(gauge.lock) };

static ssize_t gauge_write(struct file *file, const char __user *bytes, size_t size, loff_t *at)
{
	mutex_lock(&gauge.lock);
	gauge.racy_level += size;
	gauge.safe_level += size;
	mutex_unlock(&gauge.lock);
	return size;
}

static ssize_t level_show(struct device *device, struct device_attribute *attribute, char *text)
{
	unsigned long safe_level;

	mutex_lock(&gauge.lock);
	safe_level = gauge.safe_level;
	mutex_unlock(&gauge.lock);
	return sysfs_emit(text, "%lu %lu\n", safe_level, gauge.racy_level);
}
static DEVICE_ATTR_RO(level);

static struct attribute *gauge_attrs[] = { &dev_attr_level.attr, NULL };
ATTRIBUTE_GROUPS(gauge);

static const struct file_operations gauge_operations = {
	.owner = THIS_MODULE,
	.write = gauge_write,
};

static int gauge_probe(struct pci_dev *device, const struct pci_device_id *id)
{
	struct miscdevice *node = devm_kzalloc(&device->dev, sizeof(*node), GFP_KERNEL);

	if (!node)
		return -ENOMEM;
	node->minor = MISC_DYNAMIC_MINOR;
	node->name = pci_name(device);
	node->fops = &gauge_operations;
	node->groups = gauge_groups;
	pci_set_drvdata(device, node);
	pr_info("gauge: probed\n");
	return misc_register(node);
}

static void gauge_remove(struct pci_dev *device)
{
	misc_deregister(pci_get_drvdata(device));
}

/* Refuses the first time, as a busy driver may. */
static int gauge_suspend(struct device *device)
{
	static atomic_t calls;

	return atomic_inc_return(&calls) == 1 ? -EBUSY : 0;
}

/* Only a suspend that no device has refused gets here for both. */
static int gauge_resume(struct device *device)
{
	pr_notice("gauge: resumed %s\n", dev_name(device));
	return 0;
}

static DEFINE_SIMPLE_DEV_PM_OPS(gauge_power, gauge_suspend, gauge_resume);

static const struct pci_device_id gauge_ids[] = {
	{ PCI_DEVICE(PCI_VENDOR_ID_INTEL, PCI_DEVICE_ID_INTEL_ESB_9) },
	{}
};
MODULE_DEVICE_TABLE(pci, gauge_ids);

static struct pci_driver gauge_driver = {
	.name = "gauge",
	.id_table = gauge_ids,
	.probe = gauge_probe,
	.remove = gauge_remove,
	.driver.pm = &gauge_power,
};
module_pci_driver(gauge_driver);

MODULE_DESCRIPTION("A test driver that needs a device, and no workload");
MODULE_LICENSE("Dual MIT/GPL");
