/* SPDX-License-Identifier: MIT OR GPL-2.0 */
/*
 * The locks that each task and each interrupt level really holds, whoever took them.
 * observe.c tells of each call to a lock function, before that call does anything.
 */
#ifndef LOCKGAP_OBSERVED_H
#define LOCKGAP_OBSERVED_H

#include <linux/percpu.h>
#include <linux/preempt.h>
#include <linux/sched.h>

#include "../tables/lockset.h"
#include "lock_words.h"

struct lg_observed {
	struct task_struct *task;
	u32 version;		/* changes with the locks, and with the task */
	union {
		struct {
			u8 count;
			bool is_changing;
			bool is_doubtful;	/* the last is a trylock of a lock that was busy */
			u8 preempt_depth;	/* before that trylock, else 0 */
		};
		u32 state;	/* the count, unless the list needs care */
	};
	struct lg_observed_lock locks[LG_MAX_HELD];
};

struct lg_cpu_lists {
	struct lg_observed *of_task;	/* the last that was used here */
	struct lg_observed *of_levels;	/* softirq, hardirq and NMI */
};

DECLARE_PER_CPU(struct lg_cpu_lists, lg_cpu_lists);

extern enum lockgap_observing lg_observing;
/* True once a lock went unnoted, so that one which is not in a list may still be held. */
extern bool lg_observed_has_gaps;

int lg_observed_init(void);

/* All of these need preemption off. */
void lg_observed_take(struct lg_observed_lock lock, bool is_try);
void lg_observed_drop(struct lg_observed_lock lock);
void lg_observed_downgrade(struct lg_observed_lock lock);
/* The current task is about to leave its CPU. */
void lg_observed_switch(bool is_preempted);
/* What the caller holds, outermost first, with no attempt that failed. NULL if nothing. */
const struct lg_observed *lg_observed_now(void);

static __always_inline struct lg_observed *lg_list_if_current(struct lg_observed *list)
{
	return likely(READ_ONCE(list->task) == current) ? list : NULL;
}

/* The caller's list. NULL if that is a task's, and has to be searched for. */
static __always_inline struct lg_observed *lg_last_list(void)
{
	unsigned int count = preempt_count();
	struct lg_observed *list;

	if (unlikely(count & (NMI_MASK | HARDIRQ_MASK)))
		list = raw_cpu_read(lg_cpu_lists.of_levels) + (count & NMI_MASK ? 2 : 1);
	else if (count & SOFTIRQ_OFFSET)
		list = raw_cpu_read(lg_cpu_lists.of_levels);
	else
		return lg_list_if_current(raw_cpu_read(lg_cpu_lists.of_task));
	/* Spares the callers a test. */
	if (!list)
		__builtin_unreachable();
	return list;
}

/* Nearly every call is one of these two. If they say false, the general function has to do it. */
static __always_inline bool lg_observed_take_spinlock(unsigned long lock, unsigned long caller)
{
	struct lg_observed *list = lg_last_list();
	struct lg_observed_lock *held, *free;
	u32 count;

	if (unlikely(!list))
		return false;
	count = READ_ONCE(list->state);
	if (unlikely(count >= LG_MAX_HELD))
		return false;
	free = &list->locks[count];
	for (held = list->locks; held != free; held++) {
		if (unlikely(held->lock == lock))
			return false;
	}
	WRITE_ONCE(list->is_changing, true);
	barrier();
	*free = (struct lg_observed_lock){ lock, caller, LG_SPINLOCK };
	list->version++;
	barrier();
	WRITE_ONCE(list->state, count + 1);
	return true;
}

static __always_inline bool lg_observed_drop_spinlock(unsigned long lock)
{
	struct lg_observed *list = lg_last_list();
	u32 last;

	if (unlikely(!list))
		return false;
	last = READ_ONCE(list->state) - 1;
	if (unlikely(last >= LG_MAX_HELD || list->locks[last].lock != lock ||
		     list->locks[last].type != LG_SPINLOCK))
		return false;
	list->version++;
	WRITE_ONCE(list->state, last);
	return true;
}

#endif
