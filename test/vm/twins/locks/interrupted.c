// SPDX-License-Identifier: MIT OR GPL-2.0
/*
 * A handler against the task that it interrupts, as in Figure 4 of the DILP paper. The task holds
 * its lock until the handler has run on the same CPU, and the handler must not inherit it.
 */
#include <linux/hrtimer.h>
#include <linux/timer.h>

#include "../harness.h"

/* Bounded, because a softirq that was deferred to ksoftirqd cannot run while we spin. */
static void spin_until(atomic_t *fired)
{
	unsigned long deadline = jiffies + HZ / 20;

	while (!atomic_read(fired) && time_before(jiffies, deadline))
		udelay(50);
	atomic_set(fired, 0);
}

struct soft_interrupted {
	spinlock_t lock;
	spinlock_t task_lock;
	struct timer_list timer;
	atomic_t fired;
	int racy, safe;
};

static void interrupting_timer(struct timer_list *timer)
{
	struct soft_interrupted *s = container_of(timer, struct soft_interrupted, timer);

	s->racy++;
	locked(s)
		s->safe++;
	atomic_set(&s->fired, 1);
}

static int soft_setup(struct soft_interrupted *s)
{
	spin_lock_init(&s->task_lock);
	timer_setup(&s->timer, interrupting_timer, TIMER_PINNED);
	return 0;
}

static void await_timer(struct soft_interrupted *s)
{
	spin_lock(&s->task_lock);
	mod_timer(&s->timer, jiffies + 1);
	s->racy++;
	locked(s)
		s->safe++;
	spin_until(&s->fired);
	spin_unlock(&s->task_lock);
}

static void soft_teardown(struct soft_interrupted *s)
{
	timer_delete_sync(&s->timer);
}

struct hard_interrupted {
	raw_spinlock_t lock;
	spinlock_t task_lock;
	struct hrtimer timer;
	atomic_t fired;
	int racy, safe;
};

static enum hrtimer_restart interrupting_hrtimer(struct hrtimer *timer)
{
	struct hard_interrupted *s = container_of(timer, struct hard_interrupted, timer);

	s->racy++;
	raw_locked(s)
		s->safe++;
	atomic_set(&s->fired, 1);
	return HRTIMER_NORESTART;
}

static int hard_setup(struct hard_interrupted *s)
{
	spin_lock_init(&s->task_lock);
	hrtimer_setup(&s->timer, interrupting_hrtimer, CLOCK_MONOTONIC,
		      HRTIMER_MODE_REL_PINNED_HARD);
	return 0;
}

static void await_hrtimer(struct hard_interrupted *s)
{
	spin_lock(&s->task_lock);
	hrtimer_start(&s->timer, 300 * NSEC_PER_USEC, HRTIMER_MODE_REL_PINNED_HARD);
	s->racy++;
	raw_locked(s)
		s->safe++;
	spin_until(&s->fired);
	spin_unlock(&s->task_lock);
}

static void hard_teardown(struct hard_interrupted *s)
{
	hrtimer_cancel(&s->timer);
}

const struct twin interrupted_twins[] = {
	RARE_TWIN(soft_interrupted, soft_setup, NULL, await_timer, soft_teardown),
	RARE_TWIN(hard_interrupted, hard_setup, NULL, await_hrtimer, hard_teardown),
	{}
};
