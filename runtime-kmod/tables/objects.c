// SPDX-License-Identifier: MIT OR GPL-2.0
#include "objects.h"

u32 lg_objects_init(struct lg_objects *objects, u32 first_id)
{
	struct lg_object_set *set;
	unsigned int way;

	for (set = objects->sets; set < objects->sets + (1U << objects->bits); set++) {
		lg_clock_init(&set->spill, first_id++, true);
		for (way = 0; way < LG_OBJECT_WAYS; way++)
			lg_clock_init(&set->clocks[way], first_id++, true);
	}
	return first_id;
}

/* A free way, else the one that was used longest ago, or LG_OBJECT_WAYS. */
static unsigned int victim_in(const struct lg_object_set *set, u32 now)
{
	unsigned int way, oldest = LG_OBJECT_WAYS;

	for (way = 0; way < LG_OBJECT_WAYS; way++) {
		if (!set->keys[way])
			return way;
		if (READ_ONCE(set->clocks[way].runners))
			continue;
		if (oldest == LG_OBJECT_WAYS ||
		    now - READ_ONCE(set->used[way]) > now - READ_ONCE(set->used[oldest]))
			oldest = way;
	}
	return oldest;
}

/* The clock is not cleared: a context that has just found it may still release to it. */
static void hand_over(struct lg_object_set *set, struct lg_clock *clock)
{
	lg_clock_join(&set->spill, clock);
	lg_clock_join(clock, &set->spill);
	WRITE_ONCE(clock->posted, false);
	WRITE_ONCE(clock->queue, 0);
	WRITE_ONCE(clock->ordered_queue, 0);
}

struct lg_clock *lg_objects_add(struct lg_objects *objects, unsigned long key, bool *evicted)
{
	struct lg_object_set *set = lg_objects_set(objects, key);
	struct lg_clock *clock;
	unsigned int way;

	*evicted = false;
	if (cmpxchg(&set->busy, 0, 1))
		return NULL;

	clock = lg_objects_find(objects, key);
	way = clock ? LG_OBJECT_WAYS : victim_in(set, READ_ONCE(objects->now));
	if (way < LG_OBJECT_WAYS) {
		clock = &set->clocks[way];
		*evicted = set->keys[way];
		if (*evicted)
			hand_over(set, clock);
		WRITE_ONCE(set->used[way], READ_ONCE(objects->now));
		/* Whoever finds the key finds what the spill knew of it. */
		smp_store_release(&set->keys[way], key);
	}
	/* Pairs with the cmpxchg() above. */
	smp_store_release(&set->busy, 0);
	return clock;
}
