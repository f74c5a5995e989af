// SPDX-License-Identifier: MIT OR GPL-2.0
/* Arming a timer, and waiting for its last run. */
#include <linux/hrtimer.h>
#include <linux/timer.h>

#include "../harness.h"

struct stopped_timer {
	spinlock_t lock;
	struct timer_list timer;
	int racy, safe;
};

static void periodic_timer(struct timer_list *timer)
{
	struct stopped_timer *s = container_of(timer, struct stopped_timer, timer);

	write_both_locked(s);
	mod_timer(timer, jiffies + HZ / 25);
}

static int stopped_timer_setup(struct stopped_timer *s)
{
	timer_setup(&s->timer, periodic_timer, 0);
	return 0;
}

static void delete_then_wait(struct stopped_timer *s)
{
	s->safe++;
	mod_timer(&s->timer, jiffies + 1);
	msleep(70);
	timer_delete(&s->timer);
	s->racy++;
	timer_delete_sync(&s->timer);
	s->safe++;
}

struct stopped_hrtimer {
	spinlock_t lock;
	struct hrtimer timer;
	int racy, safe;
};

static enum hrtimer_restart periodic_hrtimer(struct hrtimer *timer)
{
	struct stopped_hrtimer *s = container_of(timer, struct stopped_hrtimer, timer);

	write_both_locked(s);
	hrtimer_forward_now(timer, ms_to_ktime(30));
	return HRTIMER_RESTART;
}

static int stopped_hrtimer_setup(struct stopped_hrtimer *s)
{
	hrtimer_setup(&s->timer, periodic_hrtimer, CLOCK_MONOTONIC, HRTIMER_MODE_REL);
	return 0;
}

static void start_then_cancel(struct stopped_hrtimer *s)
{
	s->safe++;
	hrtimer_start(&s->timer, ms_to_ktime(1), HRTIMER_MODE_REL);
	msleep(70);
	s->racy++;
	hrtimer_cancel(&s->timer);
	s->safe++;
}

const struct twin timers_twins[] = {
	TWIN(stopped_timer, stopped_timer_setup, delete_then_wait, NULL, NULL),
	RARE_TWIN(stopped_hrtimer, stopped_hrtimer_setup, NULL, start_then_cancel, NULL),
	{}
};
