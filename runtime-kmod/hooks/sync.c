// SPDX-License-Identifier: MIT OR GPL-2.0
#include "../common/arena.h"
#include "sync.h"

struct lg_timeline lg_timeline ____cacheline_aligned;
struct lg_clock *lg_objects __read_mostly;
unsigned int lg_object_bits __read_mostly;
struct lg_clock lg_well_known[LOCKGAP_KEY_COUNT];

u32 lg_new_clock_id(void)
{
	static u32 next = LOCKGAP_KEY_COUNT;

	return next++;
}

int lg_sync_init(void)
{
	unsigned int i;

	lg_objects = lg_arena_array(LG_SHARE_CLOCKS, sizeof(*lg_objects), 16, &lg_object_bits);
	if (!lg_objects)
		return -ENOMEM;
	for (i = 0; i < LOCKGAP_KEY_COUNT; i++)
		lg_clock_init(&lg_well_known[i], i, true);
	for (i = 0; i < 1U << lg_object_bits; i++)
		lg_clock_init(&lg_objects[i], lg_new_clock_id(), true);
	return 0;
}

void lg_order_lost(void)
{
	lg_clock_after_all(&lg_timeline, NULL);
}
