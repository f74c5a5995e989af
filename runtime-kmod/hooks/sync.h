/* SPDX-License-Identifier: MIT OR GPL-2.0 */
/* Synchronisation objects: a vector clock for each key that is released and acquired. */
#ifndef LOCKGAP_SYNC_H
#define LOCKGAP_SYNC_H

#include <linux/sched.h>

#include "../tables/memo.h"

extern struct lg_timeline lg_timeline;
extern struct lg_objects lg_objects;
/* The keys that exist once. Returning callbacks have a clock on each CPU instead. */
extern struct lg_clock *lg_well_known[LOCKGAP_KEY_COUNT];

int lg_sync_init(void);
/* After all else, since it takes the memory that is left. */
int lg_sync_fill_arena(void);
/* Only while loading. The array has steps of lg_clock_size(). */
struct lg_clock *lg_new_clocks(unsigned int count, bool is_callback);
/* The memo for the contexts that run on this CPU. */
struct lg_memo *lg_memo_of_cpu(unsigned int cpu);
void lg_sync_tick(void);

/* @function_id is named if a limit is met. */
struct lg_clock *lg_new_object(unsigned long key, u32 function_id);
void lg_release_to(const struct lg_clock *thread, struct lg_clock *object);
void lg_release_well_known(struct lg_clock *thread, enum lockgap_key key);
void lg_acquire_well_known(struct lg_clock *thread, enum lockgap_key key);

static inline struct lg_clock *lg_clock_at(struct lg_clock *clocks, unsigned int index)
{
	return (void *)clocks + index * lg_clock_size(&lg_timeline);
}

#endif
