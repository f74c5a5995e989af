// SPDX-License-Identifier: MIT OR GPL-2.0
/* One bug for each checker of the debug kernel. Their silence means something only if they work. */
#include <linux/module.h>
#include <linux/mutex.h>
#include <linux/slab.h>

static DEFINE_MUTEX(first);
static DEFINE_MUTEX(second);
static DEFINE_SPINLOCK(spinning);
static char *block;

static void nest(struct mutex *outer, struct mutex *inner)
{
	mutex_lock(outer);
	mutex_lock(inner);
	mutex_unlock(inner);
	mutex_unlock(outer);
}

static void sleep_while_atomic(void)
{
	spin_lock(&spinning);
	might_sleep();
	spin_unlock(&spinning);
}

static void read_after_free(void)
{
	WRITE_ONCE(block, kmalloc(64, GFP_KERNEL | __GFP_NOFAIL));
	kfree(block);
	READ_ONCE(*READ_ONCE(block));
}

/* Several, since a stale copy of a pointer may hide one. */
static void leak(void)
{
	int i;

	for (i = 0; i < 8; i++)
		WRITE_ONCE(block, kmalloc(64, GFP_KERNEL));
}

static int __init culprit_init(void)
{
	/* First, because other reports turn lockdep off. */
	nest(&first, &second);
	nest(&second, &first);
	sleep_while_atomic();
	read_after_free();
	leak();
	return 0;
}
module_init(culprit_init);

static void __exit culprit_exit(void)
{
}
module_exit(culprit_exit);

MODULE_DESCRIPTION("Bugs for the kernel's checkers to find");
MODULE_LICENSE("Dual MIT/GPL");
