// SPDX-License-Identifier: MIT OR GPL-2.0
/* Two threads count, and one of them forgets the lock. */
#include <linux/delay.h>
#include <linux/kthread.h>
#include <linux/module.h>

struct tally {
	spinlock_t lock;
	unsigned long count;
};

static struct tally tally = { .lock = __SPIN_LOCK_UNLOCKED(tally.lock) };
static struct task_struct *careful, *careless;

static int count_carefully(void *data)
{
	struct tally *shared = data;

	while (!kthread_should_stop()) {
		spin_lock(&shared->lock);
		shared->count++;
		spin_unlock(&shared->lock);
		msleep(20);
	}
	return 0;
}

static int count_carelessly(void *data)
{
	struct tally *shared = data;

	while (!kthread_should_stop()) {
		shared->count++;
		msleep(20);
	}
	return 0;
}

static int __init counter_init(void)
{
	careful = kthread_run(count_carefully, &tally, "careful");
	if (IS_ERR(careful))
		return PTR_ERR(careful);
	careless = kthread_run(count_carelessly, &tally, "careless");
	if (IS_ERR(careless)) {
		kthread_stop(careful);
		return PTR_ERR(careless);
	}
	return 0;
}
module_init(counter_init);

static void __exit counter_exit(void)
{
	kthread_stop(careless);
	kthread_stop(careful);
}
module_exit(counter_exit);

MODULE_DESCRIPTION("A racy counter");
MODULE_LICENSE("Dual MIT/GPL");
