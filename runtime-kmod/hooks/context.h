/* SPDX-License-Identifier: MIT OR GPL-2.0 */
/*
 * Each task, and each CPU's softirq, hardirq and NMI level, has a context of its
 * own: a handler inherits neither the call path nor the locks of what it cut into.
 * Where softirqs are threaded, each task has a second one for those that it serves.
 * Only its owner writes a context.
 */
#ifndef LOCKGAP_CONTEXT_H
#define LOCKGAP_CONTEXT_H

#include <linux/percpu.h>
#include <linux/preempt.h>
#include <linux/sched.h>

#include "../compat.h"
#include "../tables/shadow.h"
#include "sync.h"

#define LG_MAX_DEPTH 32
/* A depth that returning functions cannot lower to LG_MAX_DEPTH. */
#define LG_BOTTOMLESS (1U << 31)
#define LG_MAX_DEFERRED 12
#define LG_NODES_PER_LOCK 10
#define LG_MAX_SECTIONS 8
#define LG_RECENT_OBJECTS 4

enum lg_frame_flag {
	LG_FRAME_SET_BUDGET = 1 << 0,
	LG_FRAME_FROM_CORE = 1 << 1,
};

struct lg_frame {
	struct lockgap_site *call;	/* in the caller; only for a function that the core may call */
	u32 call_id;
	u32 function_id;
	u32 path;			/* 0 until somebody needs it */
	u16 flags;
	/* What a call from the core restores when it returns. */
	u8 deferred_count;
	u8 declared;
	struct lg_clock *thread;
};

enum lg_held_state {
	LG_HELD_OBSERVED = 1 << 0,	/* a sleeping lock of the driver's that the observer saw too */
	LG_HELD_WITHOUT_SECTION = 1 << 1,
};

/* From site_id on it begins as a copy of its site, from id on. */
struct lg_held {
	unsigned long lock;
	u32 site_id;
	u8 flags;	/* enum lockgap_lock_flag */
	u8 core_depth;	/* for a lock that the core holds: the depth of that callback */
	u8 turn;
	u8 state;
};

/* What is released along with a lock of the driver's own: see flags.h. */
struct lg_section {
	unsigned long lock;
	u32 node_count;
	u64 outer_flags[LOCKGAP_FLAG_WORDS];	/* touched between the last lock and this one */
	unsigned long nodes[LG_NODES_PER_LOCK];	/* keys */
};

struct lg_context {
	struct lockgap_context hot;
	const void *owner;	/* see lg_current_owner() */
	struct lg_clock *thread;
	struct lg_clock *own;
	struct lg_memo *memo;
	u64 epoch;		/* 0 after a release, until the next checked access */
	unsigned long next_queue;
	u64 has_nodes;		/* in any section; a word, to be tested with the flags */
	u64 caught_up;		/* lg_flags_mark() when its flags were last acquired, or 0 */
	u32 changes;		/* lets other CPUs read the frames: see overlap.c */
	union {
		struct {
			u8 held_count;
			u8 deferred_count;
			u8 owes;	/* releases that it had no room to remember: see lost.h */
			u8 locks_lost;	/* it took more than LG_MAX_HELD since it entered the driver */
		};
		u32 loose_ends;	/* what a returning callback has to see to */
	};
	u8 level;
	u8 quick_locks;		/* from so many held on, taking one needs care */
	u8 declared;
	u8 next_recent;
	union {
		struct {
			u8 after_rmb;
			u8 serves_device;	/* it entered as an interrupt handler or a poll */
			u8 forbids_stalls;
			u8 has_other_model;
		};
		u32 of_this_entry;	/* what starts as 0 when it enters the driver */
	};
	u8 verdict;		/* on the run of accesses that it is in: an enum lg_verdict */
	u16 next_cpu, next_task;	/* where its search for overlaps goes on */
	/* What it holds, in the forms that a check needs; stale unless lockset_known. */
	bool lockset_known;
	u32 lockset;
	u32 observed;		/* the record of the locks that it holds besides */
	u32 observed_version;
	struct lg_lockset instances;
	u64 stalls_paid_until;	/* see stall.c */
	struct lg_held held_guard;	/* is no lock, for those who look at held[-1] */
	struct lg_held held[LG_MAX_HELD];
	struct lg_section sections[LG_MAX_SECTIONS];	/* hot.own_locks are in use */
	struct lg_frame frames[LG_MAX_DEPTH];
	unsigned long deferred[LG_MAX_DEFERRED];
	struct lg_range recent[LG_RECENT_OBJECTS];	/* its own latest allocations */
} ____cacheline_aligned;

struct lg_cpu {
	/* Of the task that last entered a driver on this CPU, then of its interrupt levels. */
	struct lg_context *levels[LOCKGAP_LEVELS];
};

DECLARE_PER_CPU(struct lg_cpu, lg_cpu);
/* What a function was called from, if not from a driver. */
extern struct lockgap_site lg_no_call;
/*
 * Shared by the tasks that found no free context. It stays too deep and full of
 * locks, so that every hook leaves its fast path, and nothing is recorded for it.
 */
extern struct lg_context lg_nowhere;

int lg_contexts_init(void);
struct lg_context *lg_current_context(void);
void lg_forget_task(struct task_struct *task);
/* Iterates over the contexts in use. Start with *@cursor = 0; NULL is the end. */
struct lg_context *lg_next_context(unsigned int *cursor);
/* The same, for those of tasks alone. */
struct lg_context *lg_next_task_context(unsigned int *cursor);
unsigned long lg_accesses_in_contexts(void);

static __always_inline struct lg_context *lg_context_of(struct lockgap_context *hot)
{
	return container_of(hot, struct lg_context, hot);
}

/* Stands for a task, or for the softirqs that it serves. */
static __always_inline const void *lg_owner(const struct task_struct *task, bool of_softirqs)
{
	return (const void *)task + of_softirqs;
}

static __always_inline const void *lg_current_owner(void)
{
	return lg_owner(current, lg_in_threaded_softirq());
}

/* The quick part of lg_current_context(). NULL if the CPU has changed tasks. */
static __always_inline struct lg_context *lg_last_context(void)
{
	unsigned int count = preempt_count();
	struct lg_context *context;

	/* interrupt_context_level() without branches costs four times as much. */
	if (count & (NMI_MASK | HARDIRQ_MASK | SOFTIRQ_OFFSET)) {
		if (!(count & (NMI_MASK | HARDIRQ_MASK)))
			context = raw_cpu_read(lg_cpu.levels[LOCKGAP_SOFTIRQ]);
		else if (likely(!(count & NMI_MASK)))
			context = raw_cpu_read(lg_cpu.levels[LOCKGAP_HARDIRQ]);
		else
			context = raw_cpu_read(lg_cpu.levels[LOCKGAP_NMI]);
	} else {
		context = this_cpu_read(lg_cpu.levels[LOCKGAP_TASK]);
		if (unlikely(READ_ONCE(context->owner) != lg_current_owner()))
			return NULL;
	}
	/* Spares the callers a test. */
	if (!context)
		__builtin_unreachable();
	return context;
}

/* The id of the innermost function that it knows itself to be in, or 0. */
static inline u32 lg_function_of(const struct lg_context *context)
{
	u32 depth = min_t(u32, context->hot.depth, LG_MAX_DEPTH);

	return depth ? context->frames[depth - 1].function_id : 0;
}

/* Of the locks that it holds, even while hot.signature has all bits set. */
static inline u64 lg_signature_of(const struct lg_context *context)
{
	unsigned int turns = 0, i;

	if (!context->hot.budget)
		return context->hot.signature;
	for (i = 0; i < context->held_count; i++)
		turns += context->held[i].turn;
	return LOCKGAP_NO_LOCKS << turns % (LOCKGAP_MAX_TURN + 1);
}

static inline void lg_set_budget(struct lg_context *context, u8 budget)
{
	context->hot.signature = budget ? ~0ULL : lg_signature_of(context);
	context->hot.budget = budget;
}

/* False once a context has overflowed: what it does then cannot be judged. */
static __always_inline bool lg_context_is_whole(const struct lg_context *context)
{
	return context->hot.depth - 1 < LG_MAX_DEPTH && !context->locks_lost;
}

#endif
