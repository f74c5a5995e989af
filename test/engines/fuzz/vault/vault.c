// SPDX-License-Identifier: MIT OR GPL-2.0
/*
 * Races that no workload comes by. Each racy_ field is touched without the lock on one such path,
 * and its safe_ twin with the lock on the same path.
 */
#include <linux/fs.h>
#include <linux/miscdevice.h>
#include <linux/module.h>
#include <linux/platform_device.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

struct vault_key {
	__u16 version;
	__u16 flags;
	__u32 magic;
	__u64 reserved;
};

#define VAULT_KNOCK _IO('v', 1)
#define VAULT_UNLOCK _IOW('v', 2, struct vault_key)
#define VAULT_TURN _IOW('v', 3, __u32)
#define VAULT_TAKE _IO('v', 4)
#define VAULT_DEPOSIT _IO('v', 5)
#define VAULT_GROW _IO('v', 6)
#define VAULT_DIAL _IO('v', 7)

enum stage { SHUT, KNOCKED, UNLOCKED, OPEN };

static struct vault {
	/* Guards the others. */
	struct mutex lock;
	enum stage stage;
	bool is_eager;
	/* Made at load, so that no constant gives it away. */
	u32 combination;
	unsigned long racy_sequence, safe_sequence;
	unsigned long racy_code, safe_code;
	unsigned long racy_keyword, safe_keyword;
	unsigned long racy_failure, safe_failure;
	unsigned long racy_suspend, safe_suspend;
	unsigned long safe_nofail;
} vault = { .lock = __MUTEX_INITIALIZER(vault.lock) };

#define TOUCH_TWINS(name) do {			\
	vault.racy_##name++;			\
	mutex_lock(&vault.lock);		\
	vault.safe_##name++;			\
	mutex_unlock(&vault.lock);		\
} while (0)

/* The stage outlasts the file, so a reproducer has to begin from the first step. */
static long advance(enum stage from, bool is_right)
{
	long error = -EPERM;

	mutex_lock(&vault.lock);
	if (vault.stage == from && is_right) {
		vault.stage++;
		error = 0;
	}
	mutex_unlock(&vault.lock);
	return error;
}

static long unlock(const void __user *from)
{
	struct vault_key key;

	if (copy_from_user(&key, from, sizeof(key)))
		return -EFAULT;
	if (key.version != 3 || key.reserved)
		return -EINVAL;
	return advance(KNOCKED, key.magic == 0x5ec2e7ed);
}

static long turn(u32 __user *from)
{
	u32 combination;

	if (get_user(combination, from))
		return -EFAULT;
	return advance(UNLOCKED, combination == READ_ONCE(vault.combination));
}

static long take(void)
{
	bool is_open;

	mutex_lock(&vault.lock);
	is_open = vault.stage == OPEN;
	mutex_unlock(&vault.lock);
	if (!is_open)
		return -EPERM;
	TOUCH_TWINS(sequence);
	return 0;
}

/* Each file counts for itself, every step runs the same code, and a wrong one starts over. */
static long dial(struct file *file, unsigned long digits)
{
	static const unsigned long code[] = { 0x3141, 0x5926, 0x5358, 0x9793 };
	unsigned long *step = file->private_data;
	bool is_whole;

	mutex_lock(&vault.lock);
	*step = digits == code[*step % ARRAY_SIZE(code)] ? *step + 1 : 0;
	is_whole = *step == ARRAY_SIZE(code);
	mutex_unlock(&vault.lock);
	if (is_whole)
		TOUCH_TWINS(code);
	return 0;
}

static long deposit(void)
{
	mutex_lock(&vault.lock);
	vault.racy_sequence++;
	vault.safe_sequence++;
	vault.racy_code++;
	vault.safe_code++;
	vault.racy_keyword++;
	vault.safe_keyword++;
	vault.racy_failure++;
	vault.safe_failure++;
	vault.safe_nofail++;
	mutex_unlock(&vault.lock);
	return 0;
}

static long grow(void)
{
	void *sure = kmalloc(64, GFP_KERNEL | __GFP_NOFAIL);
	void *room = kzalloc(128, GFP_KERNEL);

	/* Else the compiler drops the allocations. */
	barrier_data(sure);
	barrier_data(room);
	if (!sure)
		vault.safe_nofail++;
	kfree(sure);
	if (!room) {
		TOUCH_TWINS(failure);
		return -ENOMEM;
	}
	kfree(room);
	return 0;
}

static long vault_ioctl(struct file *file, unsigned int number, unsigned long argument)
{
	switch (number) {
	case VAULT_KNOCK:
		return advance(SHUT, argument == 7);
	case VAULT_UNLOCK:
		return unlock((void __user *)argument);
	case VAULT_TURN:
		return turn((u32 __user *)argument);
	case VAULT_TAKE:
		return take();
	case VAULT_DEPOSIT:
		return deposit();
	case VAULT_GROW:
		return grow();
	case VAULT_DIAL:
		return dial(file, argument);
	}
	return -ENOTTY;
}

static int vault_open(struct inode *inode, struct file *file)
{
	file->private_data = kzalloc(sizeof(unsigned long), GFP_KERNEL);
	return file->private_data ? 0 : -ENOMEM;
}

static int vault_release(struct inode *inode, struct file *file)
{
	kfree(file->private_data);
	return 0;
}

static ssize_t vault_read(struct file *file, char __user *to, size_t size, loff_t *at)
{
	bool is_eager;

	mutex_lock(&vault.lock);
	is_eager = vault.is_eager;
	mutex_unlock(&vault.lock);
	if (is_eager)
		TOUCH_TWINS(keyword);
	return 0;
}

static ssize_t temper_show(struct device *device, struct device_attribute *attribute, char *text)
{
	bool is_eager;

	mutex_lock(&vault.lock);
	is_eager = vault.is_eager;
	mutex_unlock(&vault.lock);
	return sysfs_emit(text, "%s\n", is_eager ? "impetuous" : "patient");
}

static ssize_t temper_store(struct device *device, struct device_attribute *attribute,
			    const char *text, size_t size)
{
	bool is_eager = sysfs_streq(text, "impetuous");

	if (!is_eager && !sysfs_streq(text, "patient"))
		return -EINVAL;
	mutex_lock(&vault.lock);
	vault.is_eager = is_eager;
	mutex_unlock(&vault.lock);
	return size;
}
static DEVICE_ATTR_RW(temper);

static struct attribute *vault_attrs[] = { &dev_attr_temper.attr, NULL };
ATTRIBUTE_GROUPS(vault);

static const struct file_operations vault_operations = {
	.owner = THIS_MODULE,
	.open = vault_open,
	.release = vault_release,
	.unlocked_ioctl = vault_ioctl,
	.read = vault_read,
};

static struct miscdevice node = {
	.minor = MISC_DYNAMIC_MINOR,
	.name = "vault",
	.fops = &vault_operations,
	.groups = vault_groups,
};

/* Tasks are frozen during a suspend, and the system's workqueue is not. */
static void tick(struct work_struct *work)
{
	mutex_lock(&vault.lock);
	vault.racy_suspend++;
	vault.safe_suspend++;
	mutex_unlock(&vault.lock);
	schedule_delayed_work(to_delayed_work(work), HZ / 20);
}
static DECLARE_DELAYED_WORK(ticker, tick);

static int vault_suspend(struct device *device)
{
	TOUCH_TWINS(suspend);
	return 0;
}
static DEFINE_SIMPLE_DEV_PM_OPS(vault_power, vault_suspend, NULL);

static struct platform_driver vault_driver = { .driver = { .name = "vault", .pm = &vault_power } };
static struct platform_device *device;

static int __init vault_init(void)
{
	int error = platform_driver_register(&vault_driver);

	if (error)
		return error;
	WRITE_ONCE(vault.combination, full_name_hash(NULL, node.name, strlen(node.name)));
	device = platform_device_register_simple("vault", PLATFORM_DEVID_NONE, NULL, 0);
	error = PTR_ERR_OR_ZERO(device) ?: misc_register(&node);
	if (error) {
		platform_device_unregister(device);
		platform_driver_unregister(&vault_driver);
		return error;
	}
	schedule_delayed_work(&ticker, 0);
	return 0;
}

static void __exit vault_exit(void)
{
	cancel_delayed_work_sync(&ticker);
	misc_deregister(&node);
	platform_device_unregister(device);
	platform_driver_unregister(&vault_driver);
}

module_init(vault_init);
module_exit(vault_exit);

MODULE_DESCRIPTION("A test driver whose races lie behind odd inputs and failures");
MODULE_LICENSE("Dual MIT/GPL");
