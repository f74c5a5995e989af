/* SPDX-License-Identifier: MIT OR GPL-2.0 */
/*
 * The locks that each task and each interrupt level really holds, whoever took them.
 * observe.c tells of each call to a lock function, before that call does anything.
 */
#ifndef LOCKGAP_OBSERVED_H
#define LOCKGAP_OBSERVED_H

#include <linux/sched.h>

#include "../tables/lockset.h"

/* The spinning ones come first. */
enum lg_lock_type { LG_SPINLOCK, LG_RWLOCK, LG_MUTEX, LG_RT_MUTEX, LG_RWSEM };

struct lg_observed_lock {
	unsigned long lock;
	unsigned long caller;
	u8 type;
	bool is_shared;
	bool is_doubtful;	/* a trylock of a lock that was busy */
	u8 preempt_depth;	/* before it was taken */
};

struct lg_observed {
	struct task_struct *task;
	u32 version;		/* changes with the locks, and with the task */
	u8 count;
	bool is_changing;
	struct lg_observed_lock locks[LG_MAX_HELD];
};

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

#endif
