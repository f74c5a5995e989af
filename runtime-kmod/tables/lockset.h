/* SPDX-License-Identifier: MIT OR GPL-2.0 */
/* The lock instances that one access was under, small enough for each entry of the shadow. */
#ifndef LOCKGAP_LOCKSET_H
#define LOCKGAP_LOCKSET_H

#include "base.h"

/* As many as lockdep follows. */
#define LG_MAX_HELD 48
/* Those that the pass or a rule knows of, and those that were only observed. */
#define LG_MAX_INSTANCES (2 * LG_MAX_HELD)
#define LG_INLINE_INSTANCES 8
#define LG_LONG_LOCKSET_BITS 10

/* An instance is a hash of this many bits, which is never zero, above these flags. */
#define LG_INSTANCE_BITS 14
enum lg_instance_flag {
	LG_HELD_SHARED = 1 << 0,
	LG_HELD_UNPROMISED = 1 << 1,
};

#define LG_HELD_FLAGS (LG_HELD_SHARED | LG_HELD_UNPROMISED)

/* Ends at the first zero. One that is too long keeps its start here, and the key to the rest. */
struct lg_lockset {
	u16 held[LG_INLINE_INSTANCES];
};

struct lg_long_lockset {
	u32 digest;
	u16 held[LG_MAX_INSTANCES];
};

/* A cache of the locksets that are too long. Zeroed. */
struct lg_long_locksets {
	struct lg_long_lockset sets[1 << LG_LONG_LOCKSET_BITS];
};

/* Weakest first. */
enum lg_exclusion {
	LG_NOT_EXCLUDED,
	LG_EXCLUDED_INCIDENTALLY,	/* only by a lock that is promised to neither */
	LG_EXCLUDED,
	LG_EXCLUSION_UNKNOWN,		/* a long lockset was evicted */
};

static inline u16 lg_instance(u64 identity, unsigned int flags)
{
	u32 hash = lg_hash(identity, LG_INSTANCE_BITS);

	return (hash + !hash) << (16 - LG_INSTANCE_BITS) | flags;
}

void lg_lockset_pack(struct lg_long_locksets *cache, struct lg_lockset *set, const u16 *instances,
		     unsigned int count);
enum lg_exclusion lg_locksets_exclude(const struct lg_long_locksets *cache,
				      const struct lg_lockset *a, const struct lg_lockset *b);

#endif
