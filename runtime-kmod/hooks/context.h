/* SPDX-License-Identifier: MIT OR GPL-2.0 */
/*
 * Each task, and each CPU's softirq, hardirq and NMI level, has a context of its
 * own: a handler inherits neither the call path nor the locks of what it cut into.
 * Only its owner writes a context.
 */
#ifndef LOCKGAP_CONTEXT_H
#define LOCKGAP_CONTEXT_H

#include <linux/percpu.h>
#include <linux/preempt.h>
#include <linux/sched.h>

#include "../tables/clock.h"
#include "../tables/shadow.h"

#define LG_MAX_DEPTH 32
#define LG_MAX_DEFERRED 12
#define LG_NODES_PER_LOCK 10
#define LG_MAX_SECTIONS 8
#define LG_FLAG_MEMO_BITS 6
#define LG_RECENT_OBJECTS 4

enum lg_frame_flag {
	LG_FRAME_SET_BUDGET = 1 << 0,
	LG_FRAME_FROM_CORE = 1 << 1,
};

struct lg_frame {
	struct lockgap_site *call;	/* in the caller */
	u32 call_id;
	u32 function_id;
	u32 path;			/* 0 until somebody needs it */
	u8 flags;
	/* What a call from the core restores when it returns. */
	u8 deferred_count;
	u8 declared;
	struct lg_clock *thread;
};

struct lg_held {
	unsigned long lock;
	u32 site_id;
	u8 flags;	/* enum lockgap_lock_flag */
	bool is_observed;	/* a sleeping lock of the driver's that the observer saw too */
	u8 core_depth;	/* for a lock that the core holds: the depth of that callback */
	u8 section;	/* for one of the driver's own: an index, or LG_MAX_SECTIONS */
};

/* What is released along with a lock of the driver's own: see flags.h. */
struct lg_section {
	unsigned long lock;
	unsigned int node_count;
	u64 flags[LOCKGAP_FLAG_WORDS];
	unsigned long nodes[LG_NODES_PER_LOCK];	/* keys */
};

struct lg_range {
	unsigned long start, size;
};

struct lg_context {
	struct lockgap_context hot;
	u32 depth;
	u32 changes;		/* lets other CPUs read the frames: see overlap.c */
	u8 level;
	u8 held_count;
	u8 deferred_count;
	u8 declared;
	u8 after_rmb;
	u8 serves_device;	/* it entered the driver as an interrupt handler or a poll */
	u8 model_depth;		/* the depth while a callback model is being replayed, else 0 */
	u8 has_other_model;
	u8 lost_release;
	u8 next_recent;
	u8 locks_lost;		/* it took more than LG_MAX_HELD since it entered the driver */
	struct lg_clock *thread;
	unsigned long next_queue;
	u64 epoch;		/* 0 after a release, until the next checked access */
	/* What it holds, in the forms that a check needs; stale unless lockset_known. */
	bool lockset_known;
	u8 sections_in_use;	/* one bit for each */
	u32 lockset;
	u32 observed;		/* the record of the locks that it holds besides */
	u32 observed_version;
	struct lg_lockset instances;
	u64 stalls_paid_until;	/* see stall.c */
	struct lg_held held[LG_MAX_HELD];
	struct lg_section sections[LG_MAX_SECTIONS];
	struct lg_frame frames[LG_MAX_DEPTH];
	unsigned long deferred[LG_MAX_DEFERRED];
	struct lg_range recent[LG_RECENT_OBJECTS];	/* its own latest allocations */
	u64 flag_memo[1 << LG_FLAG_MEMO_BITS];
	struct lg_clock own;
} ____cacheline_aligned;

struct lg_cpu {
	struct lg_context *levels;	/* softirq, hardirq and NMI */
	/* The task that last entered a driver on this CPU, as an index into lg_tasks. */
	unsigned int last_index;
};

DECLARE_PER_CPU(struct lg_cpu, lg_cpu);
extern struct task_struct **lg_tasks;
extern struct lg_context *lg_task_contexts;
/*
 * Shared by the tasks that found no free context. It stays too deep and full of
 * locks, so that every hook leaves its fast path, and nothing is recorded for it.
 */
extern struct lg_context lg_nowhere;

int lg_contexts_init(void);
struct lg_context *lg_find_task_context(void);
void lg_forget_task(struct task_struct *task);
/* Iterates over the contexts in use. Start with *@cursor = 0; NULL is the end. */
struct lg_context *lg_next_context(unsigned int *cursor);
unsigned long lg_accesses_in_contexts(void);

static __always_inline struct lg_context *lg_context_of(struct lockgap_context *hot)
{
	return container_of(hot, struct lg_context, hot);
}

static __always_inline struct lg_context *lg_current_context(void)
{
	unsigned int count = preempt_count();
	unsigned int index;

	/* interrupt_context_level() without branches costs four times as much. */
	if (unlikely(count & (NMI_MASK | HARDIRQ_MASK)))
		return this_cpu_read(lg_cpu.levels) + (count & NMI_MASK ? 2 : 1);
	if (count & SOFTIRQ_OFFSET)
		return this_cpu_read(lg_cpu.levels);

	index = this_cpu_read(lg_cpu.last_index);
	if (likely(READ_ONCE(lg_tasks[index]) == current))
		return &lg_task_contexts[index];
	return lg_find_task_context();
}

/* False once a context has overflowed: what it does then cannot be judged. */
static __always_inline bool lg_context_is_whole(const struct lg_context *context)
{
	return context->depth - 1 < LG_MAX_DEPTH && !context->locks_lost;
}

#endif
