// SPDX-License-Identifier: MIT OR GPL-2.0
#include "../common/arena.h"
#include "../common/counters.h"
#include "observed.h"

#define MAX_PROBES 16

enum lockgap_observing lg_observing __read_mostly;
bool lg_observed_has_gaps __read_mostly;

DEFINE_PER_CPU(struct lg_cpu_lists, lg_cpu_lists);
/* Only tasks that are running, or that sleep with a lock held, have one. */
static struct lg_observed *task_lists __read_mostly;
static unsigned int task_list_bits __read_mostly;

int lg_observed_init(void)
{
	struct lg_observed *levels;
	unsigned int i;
	int cpu;

	task_lists = lg_arena_array(LG_SHARE_OBSERVED, sizeof(*task_lists), 16, &task_list_bits);
	levels = lg_arena_alloc(sizeof(*levels) * (LOCKGAP_LEVELS - 1) * nr_cpu_ids);
	if (!task_lists || !levels)
		return -ENOMEM;
	/* So that a task which moves to another list does not find the version that it last saw. */
	for (i = 0; i < 1U << task_list_bits; i++)
		task_lists[i].version = lg_hash(i + 1, 32);
	for_each_possible_cpu(cpu)
		per_cpu(lg_cpu_lists, cpu) = (struct lg_cpu_lists){
			task_lists, &levels[cpu * (LOCKGAP_LEVELS - 1)]
		};
	return 0;
}

static void note_gap(void)
{
	lg_count(LG_UNOBSERVED_LOCKS);
	WRITE_ONCE(lg_observed_has_gaps, true);
}

static struct lg_observed *task_list_at(unsigned int probe)
{
	return &task_lists[(lg_hash((unsigned long)current, task_list_bits) + probe) &
			   ((1U << task_list_bits) - 1)];
}

static noinline struct lg_observed *find_task_list(bool claims)
{
	struct lg_observed *list = NULL;
	unsigned long flags;
	unsigned int probe;

	/* The way out of an interrupt takes locks as the task, and must not claim a second list. */
	raw_local_irq_save(flags);
	for (probe = 0; !list && probe < MAX_PROBES; probe++) {
		if (READ_ONCE(task_list_at(probe)->task) == current)
			list = task_list_at(probe);
	}
	for (probe = 0; !list && claims && probe < MAX_PROBES; probe++) {
		if (!READ_ONCE(task_list_at(probe)->task) &&
		    !cmpxchg(&task_list_at(probe)->task, NULL, current))
			list = task_list_at(probe);
	}
	if (list)
		raw_cpu_write(lg_cpu_lists.of_task, list);
	else if (claims)
		note_gap();
	raw_local_irq_restore(flags);
	return list;
}

static __always_inline void remove_lock(struct lg_observed *list, struct lg_observed_lock *held)
{
	for (list->count--; unlikely(held < &list->locks[list->count]); held++)
		held[0] = held[1];
	list->version++;
}

/* A spinlock that was taken keeps preemption off, which tells whose it is. */
static noinline void settle_doubt(struct lg_observed *list)
{
	struct lg_observed_lock *held = &list->locks[list->count - 1];

	if (!lg_lock_seems_held(held) ||
	    (IS_ENABLED(CONFIG_PREEMPT_COUNT) && held->type <= LG_RWLOCK &&
	     (preempt_count() & PREEMPT_MASK) <= list->preempt_depth))
		remove_lock(list, held);
	list->is_doubtful = false;
	list->preempt_depth = 0;
}

/* The way out of an interrupt may cut into a change. What it takes, it also lets go. */
static __always_inline struct lg_observed *begin_change(bool claims)
{
	struct lg_observed *list = lg_last_list() ?: find_task_list(claims);

	if (unlikely(!list || list->is_changing))
		return NULL;
	WRITE_ONCE(list->is_changing, true);
	barrier();
	if (unlikely(list->is_doubtful))
		settle_doubt(list);
	return list;
}

static __always_inline void end_change(struct lg_observed *list)
{
	barrier();
	WRITE_ONCE(list->is_changing, false);
}

/* An rt_mutex begins with the spinlock of its waiters, so the address alone does not tell. */
static __always_inline struct lg_observed_lock *find_lock(struct lg_observed *list,
							  struct lg_observed_lock lock)
{
	struct lg_observed_lock *held = &list->locks[list->count];

	while (held-- != list->locks) {
		if (held->lock == lock.lock && held->type == lock.type)
			return held;
	}
	return NULL;
}

/* An interruptible wait may have failed, and a reader's lock been let go by another task. */
static noinline void remove_stale(struct lg_observed *list)
{
	struct lg_observed_lock *held = &list->locks[list->count];

	while (held-- != list->locks) {
		if (!lg_lock_seems_held(held))
			remove_lock(list, held);
	}
}

void lg_observed_take(struct lg_observed_lock lock, bool is_try)
{
	struct lg_observed *list = begin_change(true);

	if (!list)
		return;
	if (unlikely(list->count == LG_MAX_HELD))
		remove_stale(list);
	if (unlikely(list->count == LG_MAX_HELD)) {
		note_gap();
	} else if (lock.is_shared || !find_lock(list, lock)) {
		/* One lock function may call another, or be tried on a lock that is held. */
		list->locks[list->count++] = lock;
		list->version++;
		if (unlikely(is_try) && lg_lock_is_busy(&lock)) {
			list->is_doubtful = true;
			list->preempt_depth = preempt_count() & PREEMPT_MASK;
		}
	}
	end_change(list);
}

void lg_observed_drop(struct lg_observed_lock lock)
{
	struct lg_observed *list = begin_change(false);
	struct lg_observed_lock *held;

	if (!list)
		return;
	held = find_lock(list, lock);
	if (held)
		remove_lock(list, held);
	end_change(list);
}

void lg_observed_downgrade(struct lg_observed_lock lock)
{
	struct lg_observed *list = begin_change(false);
	struct lg_observed_lock *held;

	if (!list)
		return;
	held = find_lock(list, lock);
	if (held)
		held->is_shared = true;
	list->version++;
	end_change(list);
}

/*
 * The run queue's lock, which was taken last, is let go by the next task. Any other spinlock in
 * the list is one that a preempted task was about to take.
 */
void lg_observed_switch(bool is_preempted)
{
	struct lg_observed *list = begin_change(false);
	struct lg_observed_lock *held;

	if (!list)
		return;
	for (held = &list->locks[list->count]; held-- != list->locks;) {
		if (held->type > LG_RWLOCK)
			continue;
		remove_lock(list, held);
		if (is_preempted)
			break;
	}
	if (READ_ONCE(current->__state) == TASK_DEAD)
		list->count = 0;
	end_change(list);
	if (list->count)
		return;
	/* The next owner must find the list as this one left it. */
	smp_store_release(&list->task, NULL);
}

const struct lg_observed *lg_observed_now(void)
{
	struct lg_observed *list = lg_observing ? begin_change(false) : NULL;

	if (!list)
		return NULL;
	remove_stale(list);
	end_change(list);
	return list->count ? list : NULL;
}
