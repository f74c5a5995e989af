// SPDX-License-Identifier: MIT OR GPL-2.0
/*
 * The guest's kernel side of `lockgap fuzz`. It does not need lockgap.ko, so that a driver without
 * that instrumentation can be given the same faults.
 */
#include <linux/debugfs.h>
#include <linux/module.h>
#include <linux/uaccess.h>

#include "faults.h"
#include "sightings.h"

static struct dentry *entry;

static ssize_t give_orders(struct file *file, const char __user *from, size_t size,
			   loff_t *position)
{
	struct lockgap_orders orders;

	if (size != sizeof(orders))
		return -EINVAL;
	if (copy_from_user(&orders, from, sizeof(orders)))
		return -EFAULT;
	lg_faults_arm(orders.faults);
	WRITE_ONCE(__lockgap_surveying, !!orders.survey);
	return size;
}

static ssize_t take_sightings(struct file *file, char __user *to, size_t size, loff_t *position)
{
	return lg_sightings_take(to, size);
}

static const struct file_operations operations = {
	.owner = THIS_MODULE,
	.read = take_sightings,
	.write = give_orders,
};

static int __init lockgap_fuzz_init(void)
{
	entry = debugfs_create_file("lockgap-fuzz", 0600, NULL, NULL, &operations);
	return PTR_ERR_OR_ZERO(entry);
}

static void __exit lockgap_fuzz_exit(void)
{
	debugfs_remove(entry);
}

module_init(lockgap_fuzz_init);
module_exit(lockgap_fuzz_exit);

MODULE_DESCRIPTION("Tells lockgap's fuzzer what a driver did, and makes its calls fail");
MODULE_LICENSE("Dual MIT/GPL");
