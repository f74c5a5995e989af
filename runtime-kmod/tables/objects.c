// SPDX-License-Identifier: MIT OR GPL-2.0
#include "objects.h"

void lg_objects_init(struct lg_objects *objects, const struct lg_timeline *timeline, char *clocks,
		     u32 first_id)
{
	u32 i;

	for (i = 0; i < objects->set_count * LG_CLOCKS_PER_SET; i++) {
		struct lg_clock *clock = (struct lg_clock *)(clocks + i * lg_clock_size(timeline));
		struct lg_object_set *set = &objects->sets[i / LG_CLOCKS_PER_SET];

		lg_clock_init(timeline, clock, first_id + i, true);
		if (i % LG_CLOCKS_PER_SET < LG_OBJECT_WAYS) {
			set->ways[i % LG_CLOCKS_PER_SET].clock = clock;
		} else {
			set->spill = clock;
			clock->spill_of = set - objects->sets + 1;
		}
	}
	lg_objects_expire(objects);
}

/* A free way, else the one that was used longest ago, or LG_OBJECT_WAYS. */
static unsigned int victim_in(const struct lg_object_set *set, u32 now)
{
	unsigned int way, oldest = LG_OBJECT_WAYS;

	for (way = 0; way < LG_OBJECT_WAYS; way++) {
		if (!set->ways[way].key)
			return way;
		if (READ_ONCE(set->ways[way].clock->runners))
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
	WRITE_ONCE(clock->key, 0);
	lg_clock_release(clock, set->spill);
	lg_clock_acquire(clock, set->spill);
	WRITE_ONCE(clock->posted, false);
	WRITE_ONCE(clock->queue, 0);
	WRITE_ONCE(clock->ordered_queue, 0);
}

static struct lg_clock *take_way(struct lg_objects *objects, struct lg_object_set *set,
				 unsigned long key, bool *evicted)
{
	unsigned int way = victim_in(set, READ_ONCE(objects->now));
	struct lg_clock *clock;

	if (way == LG_OBJECT_WAYS)
		return NULL;
	clock = set->ways[way].clock;
	*evicted = set->ways[way].key;
	if (*evicted)
		hand_over(set, clock);
	WRITE_ONCE(clock->key_version, lg_key_version(objects, key));
	WRITE_ONCE(set->used[way], READ_ONCE(objects->now));
	/* Whoever finds the key finds what the spill knew of it. */
	smp_store_release(&set->ways[way].key, key);
	/* The same for those who recall it. */
	smp_store_release(&clock->key, key);
	/* The clock may know already what is about to be released to it, and so not change. */
	lg_add(lg_key_version(objects, key), 1);
	return clock;
}

struct lg_clock *lg_objects_add(struct lg_objects *objects, unsigned long key, bool *evicted)
{
	struct lg_object_set *set = lg_objects_set(objects, key);
	struct lg_clock *clock = NULL;
	unsigned int way;

	*evicted = false;
	if (!cmpxchg(&set->busy, 0, 1)) {
		clock = lg_objects_find(objects, key) ?: take_way(objects, set, key, evicted);
		/* Pairs with the cmpxchg() above. */
		smp_store_release(&set->busy, 0);
	}
	if (clock)
		return clock;
	*evicted = true;
	for (way = 0; way < LG_OBJECT_WAYS; way++)
		lg_clock_release(set->ways[way].clock, set->spill);
	return set->spill;
}

void lg_objects_share_spill(struct lg_objects *objects, const struct lg_clock *spill)
{
	struct lg_object_set *set = &objects->sets[spill->spill_of - 1];
	/* The keys of a set have neighbouring hashes. */
	u64 first = ((u64)(spill->spill_of - 1) << LG_KEY_VERSION_BITS) / objects->set_count;
	u64 last = (((u64)spill->spill_of << LG_KEY_VERSION_BITS) - 1) / objects->set_count;
	unsigned int way;

	for (way = 0; way < LG_OBJECT_WAYS; way++)
		lg_clock_release(spill, set->ways[way].clock);
	for (; first <= last; first++)
		lg_add(&objects->key_versions[first], 1);
}

void lg_objects_expire(struct lg_objects *objects)
{
	unsigned int i;

	for (i = 0; i < 1U << LG_KEY_VERSION_BITS; i++) {
		lg_add(&objects->key_versions[i], 1);
		WRITE_ONCE(objects->last_found[i], objects->sets->spill);
	}
}
