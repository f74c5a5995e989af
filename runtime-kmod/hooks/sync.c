// SPDX-License-Identifier: MIT OR GPL-2.0
#include "../common/arena.h"
#include "../common/counters.h"
#include "sync.h"

struct lg_timeline lg_timeline ____cacheline_aligned;
struct lg_objects lg_objects __read_mostly;
struct lg_clock lg_well_known[LOCKGAP_KEY_COUNT];

static u32 next_clock_id = LOCKGAP_KEY_COUNT;

u32 lg_new_clock_id(void)
{
	return next_clock_id++;
}

int lg_sync_init(void)
{
	unsigned int i;

	lg_objects.sets = lg_arena_array(LG_SHARE_CLOCKS, sizeof(*lg_objects.sets), 15,
					 &lg_objects.bits);
	if (!lg_objects.sets)
		return -ENOMEM;
	for (i = 0; i < LOCKGAP_KEY_COUNT; i++)
		lg_clock_init(&lg_well_known[i], i, true);
	next_clock_id = lg_objects_init(&lg_objects, next_clock_id);
	return 0;
}

void lg_order_lost(void)
{
	lg_clock_after_all(&lg_timeline, NULL);
}

struct lg_clock *lg_new_object(unsigned long key)
{
	struct lg_clock *clock;
	bool evicted;

	preempt_disable();
	clock = lg_objects_add(&lg_objects, key, &evicted);
	preempt_enable();
	if (evicted || !clock)
		lg_count(LG_EVICTED_CLOCKS);
	if (likely(clock))
		return clock;
	/* The key may get a clock later that knows nothing of what goes to the spill now. */
	lg_order_lost();
	return &lg_objects_set(&lg_objects, key)->spill;
}
