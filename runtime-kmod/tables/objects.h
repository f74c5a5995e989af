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
#define LG_CLOCKS_PER_SET (LG_OBJECT_WAYS + 1)
#define LG_KEY_VERSION_BITS 12

struct lg_object_set {
	struct {
		unsigned long key;
		struct lg_clock *clock;
	} ways[LG_OBJECT_WAYS];
	u32 used[LG_OBJECT_WAYS];
	u32 busy;
	struct lg_clock *spill;
};

struct lg_objects {
	struct lg_object_set *sets;	/* zeroed */
	u32 set_count;
	u32 now;			/* a coarse time, which the owner advances */
	/* By a key's hash: changes whenever there may be more to acquire from that key. */
	u32 key_versions[1 << LG_KEY_VERSION_BITS];
	/* By the same hash: the clock that was last found for such a key, or a spill. */
	struct lg_clock *last_found[1 << LG_KEY_VERSION_BITS];
};

/* @clocks is zeroed room for LG_CLOCKS_PER_SET for each set. They get the ids from @first_id on. */
void lg_objects_init(struct lg_objects *objects, const struct lg_timeline *timeline, char *clocks,
		     u32 first_id);
/*
 * Gives @key a clock, and says in @evicted whether that cost any key its own. It never waits. So
 * if somebody else is changing that set, or callbacks run on all of its clocks, it is the spill.
 */
struct lg_clock *lg_objects_add(struct lg_objects *objects, unsigned long key, bool *evicted);
/* After a change to a spill in a key's place: that key may have any clock of the set by now. */
void lg_objects_share_spill(struct lg_objects *objects, const struct lg_clock *spill);
/* Makes everybody search for their keys again, which marks those as in use. */
void lg_objects_expire(struct lg_objects *objects);

static __always_inline u32 *lg_key_version(struct lg_objects *objects, unsigned long key)
{
	return &objects->key_versions[lg_hash(key, LG_KEY_VERSION_BITS)];
}

static __always_inline struct lg_object_set *lg_objects_set(const struct lg_objects *objects,
							    unsigned long key)
{
	return &objects->sets[(u64)lg_hash(key, 32) * objects->set_count >> 32];
}

/* Quicker than lg_objects_find(), but it may be NULL although @key has a clock. */
static __always_inline struct lg_clock *lg_objects_recall(const struct lg_objects *objects,
							  unsigned long key)
{
	struct lg_clock *clock = READ_ONCE(objects->last_found[lg_hash(key, LG_KEY_VERSION_BITS)]);

	/* Spares the callers a test. */
	if (!clock)
		__builtin_unreachable();
	/* Pairs with the release in lg_objects_add(). */
	return likely(smp_load_acquire(&clock->key) == key) ? clock : NULL;
}

static inline void lg_objects_note_found(struct lg_objects *objects, unsigned long key,
					 struct lg_clock *clock)
{
	WRITE_ONCE(objects->last_found[lg_hash(key, LG_KEY_VERSION_BITS)], clock);
}

/* NULL if @key, which is not zero, has no clock. */
static __always_inline struct lg_clock *lg_objects_find(const struct lg_objects *objects,
							unsigned long key)
{
	struct lg_object_set *set = lg_objects_set(objects, key);
	u32 now = READ_ONCE(objects->now);
	unsigned int way = 0;

	/* Pairs with the release in lg_objects_add(). */
	while (unlikely(smp_load_acquire(&set->ways[way].key) != key)) {
		if (++way == LG_OBJECT_WAYS)
			return NULL;
	}
	if (unlikely(READ_ONCE(set->used[way]) != now))
		WRITE_ONCE(set->used[way], now);
	return set->ways[way].clock;
}

/* For an acquire: a clock that knows all that was ever released to @key. */
static __always_inline struct lg_clock *lg_objects_read(const struct lg_objects *objects,
							unsigned long key)
{
	struct lg_clock *clock = lg_objects_find(objects, key);

	return clock ? clock : lg_objects_set(objects, key)->spill;
}

#endif
