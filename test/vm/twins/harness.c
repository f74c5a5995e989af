// SPDX-License-Identifier: MIT OR GPL-2.0
/* Runs every twin of the module from load to unload. Nothing here orders one step with another. */
#include <linux/kthread.h>
#include <linux/module.h>
#include <linux/random.h>

#include "harness.h"

struct side {
	struct task_struct *thread;
	void (*step)(void *state);
	void *state;
	unsigned int period_ms;
};

struct pair {
	struct list_head node;
	const struct twin *twin;
	void *state;
	struct side first, second;
};

static LIST_HEAD(pairs);

void twin_init_spinlock(void *lock, struct lock_class_key *class)
{
	spin_lock_init((spinlock_t *)lock);
	lockdep_set_class((spinlock_t *)lock, class);
}

void twin_init_raw_spinlock(void *lock, struct lock_class_key *class)
{
	raw_spin_lock_init((raw_spinlock_t *)lock);
	lockdep_set_class((raw_spinlock_t *)lock, class);
}

void twin_init_rwlock(void *lock, struct lock_class_key *class)
{
	rwlock_init((rwlock_t *)lock);
	lockdep_set_class((rwlock_t *)lock, class);
}

void twin_init_mutex(void *lock, struct lock_class_key *class)
{
	mutex_init((struct mutex *)lock);
	lockdep_set_class((struct mutex *)lock, class);
}

void twin_init_rwsem(void *lock, struct lock_class_key *class)
{
	init_rwsem((struct rw_semaphore *)lock);
	lockdep_set_class((struct rw_semaphore *)lock, class);
}

/* The jitter keeps the threads out of step, and the sleep leaves emulated CPUs mostly idle. */
static int repeat_step(void *data)
{
	const struct side *side = data;

	for (;;) {
		unsigned int sleep_ms = side->period_ms * 3 / 4 +
					get_random_u32() % (side->period_ms / 2);

		schedule_timeout_interruptible(msecs_to_jiffies(sleep_ms));
		if (kthread_should_stop())
			return 0;
		side->step(side->state);
	}
}

static int start_side(struct pair *pair, struct side *side, void (*step)(void *state),
		      unsigned int period_ms)
{
	struct task_struct *thread;

	if (!step)
		return 0;
	side->step = step;
	side->state = pair->state;
	side->period_ms = period_ms;
	thread = kthread_run(repeat_step, side, "%s", pair->twin->name);
	if (IS_ERR(thread))
		return PTR_ERR(thread);
	side->thread = thread;
	return 0;
}

static int start_pair(const struct twin *twin)
{
	struct pair *pair = kzalloc(sizeof(*pair), GFP_KERNEL);
	void *state = kzalloc(twin->size, GFP_KERNEL);
	int error = -ENOMEM;

	if (pair && state) {
		twin->init_lock(state + twin->lock_offset, twin->lock_class);
		error = twin->setup ? twin->setup(state) : 0;
	}
	if (error) {
		kfree(state);
		kfree(pair);
		return error;
	}
	pair->twin = twin;
	pair->state = state;
	list_add(&pair->node, &pairs);
	return start_side(pair, &pair->first, twin->first, TWIN_PERIOD_MS) ?:
	       start_side(pair, &pair->second, twin->second, twin->second_period_ms);
}

static void stop_pairs(void)
{
	struct pair *pair, *next;

	list_for_each_entry_safe(pair, next, &pairs, node) {
		if (pair->first.thread)
			kthread_stop(pair->first.thread);
		if (pair->second.thread)
			kthread_stop(pair->second.thread);
		if (pair->twin->teardown)
			pair->twin->teardown(pair->state);
		kfree(pair->state);
		kfree(pair);
	}
}

static int __init twins_init(void)
{
	const struct twin *const *topic;
	const struct twin *twin;
	int error;

	for (topic = twin_topics; *topic; topic++) {
		for (twin = *topic; twin->name; twin++) {
			error = start_pair(twin);
			if (error) {
				pr_err("twins: cannot start %s: error %d\n", twin->name, error);
				stop_pairs();
				return error;
			}
		}
	}
	return 0;
}
module_init(twins_init);

static void __exit twins_exit(void)
{
	stop_pairs();
}
module_exit(twins_exit);

MODULE_DESCRIPTION("Racy and safe twins for testing lockgap");
MODULE_LICENSE("Dual MIT/GPL");
