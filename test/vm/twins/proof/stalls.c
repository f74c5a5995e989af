// SPDX-License-Identifier: MIT OR GPL-2.0
/*
 * What only stalls, or the sight of the core's locks, can settle. checks.sh has the verdicts.
 * These have a module to themselves, since all races of a run share its time for stalls.
 */
#include <linux/hrtimer.h>
#include <linux/workqueue.h>

#include "../harness.h"

#define BUSY_ROUNDS 50

/* Most of a twin's period, so that both sides are busy at once. */
#define keep_busy() \
	for (int round = 0; round < BUSY_ROUNDS; round++, usleep_range(1000, 2000))

struct unknown_lock {
	spinlock_t lock;
	atomic_t taken;
	int refuted;
};

static unseen void take_unknown(struct unknown_lock *s)
{
	while (atomic_xchg(&s->taken, 1))
		usleep_range(200, 400);
}

static unseen void give_unknown(struct unknown_lock *s)
{
	atomic_xchg(&s->taken, 0);
}

static void under_both_locks(struct unknown_lock *s)
{
	keep_busy() {
		take_unknown(s);
		locked(s)
			s->refuted++;
		give_unknown(s);
	}
}

static void under_unknown_lock(struct unknown_lock *s)
{
	keep_busy() {
		take_unknown(s);
		s->refuted++;
		give_unknown(s);
	}
}

/* A stalled producer queues nothing, so its consumer falls silent as if something ordered them. */
struct starved {
	struct mutex lock;
	struct work_struct work;
	int racy, safe;
};

static void consume_item(struct work_struct *work)
{
	struct starved *s = container_of(work, struct starved, work);

	s->racy--;
	scoped_guard(mutex, &s->lock)
		s->safe--;
}

static int starved_setup(struct starved *s)
{
	INIT_WORK(&s->work, consume_item);
	return 0;
}

static void produce_items(struct starved *s)
{
	keep_busy() {
		scoped_guard(mutex, &s->lock) {
			s->racy++;
			s->safe++;
		}
		queue_work(system_unbound_wq, &s->work);
	}
}

static void starved_teardown(struct starved *s)
{
	cancel_work_sync(&s->work);
}

/* Here a stalled consumer holds up its producer too, which would go on after a second. */
struct lockstep {
	struct mutex lock;
	struct work_struct work;
	int racy;
};

static void consume_in_step(struct work_struct *work)
{
	container_of(work, struct lockstep, work)->racy--;
}

static int lockstep_setup(struct lockstep *s)
{
	INIT_WORK(&s->work, consume_in_step);
	return 0;
}

static void produce_in_step(struct lockstep *s)
{
	keep_busy() {
		unsigned long deadline = jiffies + HZ;

		scoped_guard(mutex, &s->lock)
			s->racy++;
		queue_work(system_unbound_wq, &s->work);
		while (work_busy(&s->work) && time_before(jiffies, deadline))
			usleep_range(1000, 2000);
	}
}

static void lockstep_teardown(struct lockstep *s)
{
	cancel_work_sync(&s->work);
}

static DEFINE_MUTEX(callers_mutex);

struct by_chance {
	spinlock_t lock;
	int incidental;
};

static unseen void call_under_mutex(void (*function)(struct by_chance *s), struct by_chance *s)
{
	mutex_lock(&callers_mutex);
	function(s);
	mutex_unlock(&callers_mutex);
}

static noinline void count_locked(struct by_chance *s)
{
	locked(s)
		s->incidental++;
}

static noinline void count_bare(struct by_chance *s)
{
	s->incidental++;
}

static void first_by_chance(struct by_chance *s)
{
	call_under_mutex(count_locked, s);
}

static void second_by_chance(struct by_chance *s)
{
	call_under_mutex(count_bare, s);
}

/* Two busy timers, each on a CPU of its own. A stall of either would be sure to catch the other. */
struct timer_pair {
	spinlock_t lock;
	struct hrtimer locking, bare;
	int racy;
};

static enum hrtimer_restart tick_locking(struct hrtimer *timer)
{
	struct timer_pair *s = container_of(timer, struct timer_pair, locking);

	locked(s)
		s->racy++;
	hrtimer_forward_now(timer, 5 * NSEC_PER_MSEC);
	return HRTIMER_RESTART;
}

static enum hrtimer_restart tick_bare(struct hrtimer *timer)
{
	container_of(timer, struct timer_pair, bare)->racy++;
	hrtimer_forward_now(timer, 5 * NSEC_PER_MSEC);
	return HRTIMER_RESTART;
}

static long start_here(void *timer)
{
	hrtimer_start(timer, 0, HRTIMER_MODE_REL_PINNED);
	return 0;
}

static int timer_pair_setup(struct timer_pair *s)
{
	hrtimer_setup(&s->locking, tick_locking, CLOCK_MONOTONIC, HRTIMER_MODE_REL_PINNED);
	hrtimer_setup(&s->bare, tick_bare, CLOCK_MONOTONIC, HRTIMER_MODE_REL_PINNED);
	work_on_cpu(cpumask_first(cpu_online_mask), start_here, &s->locking);
	work_on_cpu(cpumask_last(cpu_online_mask), start_here, &s->bare);
	return 0;
}

static void timer_pair_teardown(struct timer_pair *s)
{
	hrtimer_cancel(&s->locking);
	hrtimer_cancel(&s->bare);
}

static const struct twin stalls_twins[] = {
	TWIN(unknown_lock, NULL, under_both_locks, under_unknown_lock, NULL),
	TWIN(starved, starved_setup, produce_items, NULL, starved_teardown),
	TWIN(lockstep, lockstep_setup, produce_in_step, NULL, lockstep_teardown),
	TWIN(by_chance, NULL, first_by_chance, second_by_chance, NULL),
	TWIN(timer_pair, timer_pair_setup, NULL, NULL, timer_pair_teardown),
	{}
};

const struct twin *const twin_topics[] = { stalls_twins, NULL };
