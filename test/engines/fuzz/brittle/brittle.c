// SPDX-License-Identifier: MIT OR GPL-2.0
/* Oopses if an allocation fails, blocks for ever on one request, and has a race besides. */
#include <linux/fs.h>
#include <linux/miscdevice.h>
#include <linux/module.h>
#include <linux/slab.h>

#define BRITTLE_GROW _IO('b', 1)
#define BRITTLE_BLOCK _IO('b', 2)
#define BRITTLE_COUNT _IO('b', 3)

static DECLARE_COMPLETION(never);
static struct brittle {
	/* Guards the count. */
	struct mutex lock;
	unsigned long racy_count;
} brittle = { .lock = __MUTEX_INITIALIZER(brittle.lock) };

static noinline void grow(void)
{
	int *room = kmalloc(sizeof(*room), GFP_KERNEL);

	OPTIMIZER_HIDE_VAR(room);
	WRITE_ONCE(*room, 1);
	kfree(room);
}

static long brittle_ioctl(struct file *file, unsigned int number, unsigned long argument)
{
	switch (number) {
	case BRITTLE_GROW:
		grow();
		return 0;
	case BRITTLE_BLOCK:
		wait_for_completion(&never);
		return 0;
	case BRITTLE_COUNT:
		mutex_lock(&brittle.lock);
		brittle.racy_count++;
		mutex_unlock(&brittle.lock);
		return 0;
	}
	return -ENOTTY;
}

static int brittle_fsync(struct file *file, loff_t start, loff_t end, int only_data)
{
	brittle.racy_count = 0;
	return 0;
}

static const struct file_operations brittle_operations = {
	.owner = THIS_MODULE,
	.unlocked_ioctl = brittle_ioctl,
	.fsync = brittle_fsync,
};

static struct miscdevice node = {
	.minor = MISC_DYNAMIC_MINOR,
	.name = "brittle",
	.fops = &brittle_operations,
};
module_misc_device(node);

MODULE_DESCRIPTION("A test driver that costs the search its guests");
MODULE_LICENSE("Dual MIT/GPL");
