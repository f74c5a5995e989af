/* SPDX-License-Identifier: MIT OR GPL-2.0 */
/* The runtime never fails: it gives up on one thing and counts it here. */
#ifndef LOCKGAP_COUNTERS_H
#define LOCKGAP_COUNTERS_H

#include <linux/percpu.h>

enum lg_counter {
	LG_ACCESSES,
	LG_ACCESSES_CHECKED,
	LG_CALLBACKS_RUN,
	LG_CLASSES,
	LG_PATHS,
	LG_PATH_PAIRS,
	LG_CANDIDATES,
	LG_STALLS,
	LG_STALLED_US,
	LG_SHADOW_BUSY,
	LG_PROMISES_CHECKED,
	/* These cost sight but invent nothing, and are reported as blind spots. */
	LG_EVICTED_CLOCKS,
	LG_REUSED_SLOTS,
	LG_EVICTED_HISTORIES,
	LG_EVICTED_ACCESSES,
	LG_EVICTED_PAGES,
	LG_UNCOUNTED_LOCK_LIVES,
	LG_UNFOLLOWED_SECTIONS,
	LG_EVICTED_LOCKSETS,
	LG_EVICTED_TOKENS,
	LG_IGNORED_MODELS,
	LG_UNOBSERVED_LOCKS,
	LG_UNTRIED_CANDIDATES,
	/* Any of the rest makes the result incomplete. */
	LG_DROPPED_QUEUE_FULL,
	LG_DROPPED_TABLE_FULL,
	LG_DROPPED_PATH_TOO_DEEP,
	LG_DROPPED_TOO_MANY_LOCKS,
	LG_DROPPED_TOO_MANY_TASKS,
	LG_DROPPED_WRITE_FAILED,
	LG_COUNTERS
};

DECLARE_PER_CPU(unsigned long[LG_COUNTERS], lg_counts);

static __always_inline void lg_count_many(enum lg_counter counter, unsigned long amount)
{
	this_cpu_add(lg_counts[counter], amount);
}

static __always_inline void lg_count(enum lg_counter counter)
{
	lg_count_many(counter, 1);
}

const char *lg_counter_name(enum lg_counter counter);

#endif
