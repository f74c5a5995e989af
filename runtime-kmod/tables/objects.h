/* SPDX-License-Identifier: MIT OR GPL-2.0 */
/*
 * Synchronisation objects: a vector clock for each key that is released to.
 *
 * When a set is full, the clock that was used longest ago changes hands. What it knew
 * goes to the set's spill, which stands in for every key that has no clock. So an
 * eviction can add order, and hide a race, but never invents one.
 */
#ifndef LOCKGAP_OBJECTS_H
#define LOCKGAP_OBJECTS_H

#include "clock.h"

#define LG_OBJECT_WAYS 8

struct lg_object_set {
	unsigned long keys[LG_OBJECT_WAYS];
	u32 used[LG_OBJECT_WAYS];
	u32 busy;
	struct lg_clock spill;
	struct lg_clock clocks[LG_OBJECT_WAYS];
};

struct lg_objects {
	struct lg_object_set *sets;	/* 1 << bits of them, zeroed */
	unsigned int bits;
	u32 now;			/* a coarse time, which the owner advances */
};

/* The clocks get the ids from @first_id on. Returns the next free one. */
u32 lg_objects_init(struct lg_objects *objects, u32 first_id);
/*
 * Gives @key a clock, and says in @evicted whether another lost its own. Never waits: NULL
 * if somebody else is changing that set, or if callbacks are running on all of its clocks.
 */
struct lg_clock *lg_objects_add(struct lg_objects *objects, unsigned long key, bool *evicted);

static __always_inline struct lg_object_set *lg_objects_set(const struct lg_objects *objects,
							    unsigned long key)
{
	return &objects->sets[lg_hash(key, objects->bits)];
}

/* NULL if @key, which is not zero, has no clock. */
static __always_inline struct lg_clock *lg_objects_find(const struct lg_objects *objects,
							unsigned long key)
{
	struct lg_object_set *set = lg_objects_set(objects, key);
	unsigned int way;

	for (way = 0; way < LG_OBJECT_WAYS; way++) {
		/* Pairs with the release in lg_objects_add(). */
		if (smp_load_acquire(&set->keys[way]) != key)
			continue;
		if (unlikely(READ_ONCE(set->used[way]) != READ_ONCE(objects->now)))
			WRITE_ONCE(set->used[way], READ_ONCE(objects->now));
		return &set->clocks[way];
	}
	return NULL;
}

/* For an acquire: a clock that knows all that was ever released to @key. */
static __always_inline const struct lg_clock *lg_objects_read(const struct lg_objects *objects,
							      unsigned long key)
{
	const struct lg_clock *clock = lg_objects_find(objects, key);

	return clock ? clock : &lg_objects_set(objects, key)->spill;
}

#endif
