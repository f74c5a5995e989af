// SPDX-License-Identifier: MIT OR GPL-2.0
#include "lockset.h"

/* The last three places of a long lockset: its digest, and a mark that is no instance. */
#define DIGEST_LOW (LG_INLINE_INSTANCES - 3)
#define DIGEST_HIGH (LG_INLINE_INSTANCES - 2)
#define MARK (LG_INLINE_INSTANCES - 1)
#define IS_LONG 1
/* In place of a digest, which is odd, while a place in the cache is being written. */
#define BEING_WRITTEN 2

struct view {
	const u16 *held;
	unsigned int most;
	const u32 *current_digest;	/* NULL for a short lockset */
	u32 digest;
};

static void store(struct lg_long_lockset *place, u32 digest, const u16 *instances,
		  unsigned int count)
{
	u32 old = READ_ONCE(place->digest);
	unsigned int i;

	if (old == digest || old == BEING_WRITTEN ||
	    cmpxchg(&place->digest, old, BEING_WRITTEN) != old)
		return;
	for (i = 0; i < LG_MAX_INSTANCES; i++)
		WRITE_ONCE(place->held[i], i < count ? instances[i] : 0);
	/* Pairs with the acquire in is_current(). */
	smp_store_release(&place->digest, digest);
}

void lg_lockset_pack(struct lg_long_locksets *cache, struct lg_lockset *set, const u16 *instances,
		     unsigned int count)
{
	u32 digest = 0;
	unsigned int i;

	for (i = 0; i < LG_INLINE_INSTANCES; i++)
		set->held[i] = i < count ? instances[i] : 0;
	if (count <= LG_INLINE_INSTANCES)
		return;

	for (i = 0; i < count; i++)
		digest = lg_hash((u64)digest << 16 | instances[i], 32);
	digest |= 1;
	store(&cache->sets[lg_hash(digest, LG_LONG_LOCKSET_BITS)], digest, instances, count);
	set->held[DIGEST_LOW] = digest;
	set->held[DIGEST_HIGH] = digest >> 16;
	set->held[MARK] = IS_LONG;
}

static struct view view_of(const struct lg_long_locksets *cache, const struct lg_lockset *set)
{
	u32 digest = (u32)set->held[DIGEST_HIGH] << 16 | set->held[DIGEST_LOW];
	const struct lg_long_lockset *place = &cache->sets[lg_hash(digest, LG_LONG_LOCKSET_BITS)];

	if (set->held[MARK] != IS_LONG)
		return (struct view){ set->held, LG_INLINE_INSTANCES, NULL, 0 };
	return (struct view){ place->held, LG_MAX_INSTANCES, &place->digest, digest };
}

static bool is_current(const struct view *view)
{
	/* Pairs with the release in store(). */
	return !view->current_digest || smp_load_acquire(view->current_digest) == view->digest;
}

static enum lg_exclusion exclusion_by(u16 a, u16 b)
{
	if ((a ^ b) & ~LG_HELD_FLAGS || a & b & LG_HELD_SHARED)
		return LG_NOT_EXCLUDED;
	return a & b & LG_HELD_UNPROMISED ? LG_EXCLUDED_INCIDENTALLY : LG_EXCLUDED;
}

enum lg_exclusion lg_locksets_exclude(const struct lg_long_locksets *cache,
				      const struct lg_lockset *a, const struct lg_lockset *b)
{
	struct view one = view_of(cache, a), other = view_of(cache, b);
	enum lg_exclusion strongest = LG_NOT_EXCLUDED;
	unsigned int i, j;

	if (!is_current(&one) || !is_current(&other))
		return LG_EXCLUSION_UNKNOWN;
	for (i = 0; i < one.most && READ_ONCE(one.held[i]); i++) {
		for (j = 0; j < other.most && READ_ONCE(other.held[j]); j++) {
			enum lg_exclusion found = exclusion_by(READ_ONCE(one.held[i]),
							       READ_ONCE(other.held[j]));

			strongest = max(strongest, found);
		}
	}
	/* What was read counts only if neither was evicted meanwhile. */
	smp_rmb();
	return is_current(&one) && is_current(&other) ? strongest : LG_EXCLUSION_UNKNOWN;
}
