/* SPDX-License-Identifier: MIT OR GPL-2.0 */
/* The keys through which the critical sections of one lock order each other: see flags.h. */
#ifndef LOCKGAP_FLAG_KEYS_H
#define LOCKGAP_FLAG_KEYS_H

#include "exchange.h"

#define LG_OVERFLOW_PLACES 1024

#define for_each_section(section, context)				\
	for ((section) = (context)->sections + (context)->hot.own_locks;	\
	     (section)-- != (context)->sections;)

/* By a hash of the lock: something was released to any_flag(), so nodes must acquire it. */
extern bool lg_overflowed_locks[LG_OVERFLOW_PLACES];

/*
 * The key of one clock for all of a lock's flags. Its version shows whether any of them has
 * changed, and what does not fit in a struct lg_section is released to it.
 */
static __always_inline unsigned long any_flag(unsigned long lock)
{
	return rol64(lock, 24);
}

static __always_inline u32 *version_of(unsigned long lock)
{
	return lg_key_version(&lg_objects, any_flag(lock));
}

/* Folds the whole product, so that the high bits of a word count as much as the low ones. */
static __always_inline u64 mix(u64 a, u64 b)
{
	unsigned __int128 product = (unsigned __int128)a * b;

	return product >> 64 ^ product;
}

/* Stands for these flags of this lock in a memo. */
static __always_inline u64 digest_of(unsigned long lock, const u64 *flags)
{
	/* The product that version_of() needs too. */
	u64 salt = any_flag(lock) * LG_HASH_FACTOR;

	BUILD_BUG_ON(LOCKGAP_FLAG_WORDS != 4);
	return mix(flags[0] ^ salt, flags[1] ^ LG_HASH_FACTOR) +
	       mix(flags[2] ^ ~salt, flags[3] ^ -LG_HASH_FACTOR * 3);
}

static __always_inline struct lg_note note_of_flags(const struct lg_context *context,
						    unsigned long lock, const u64 *flags)
{
	return lg_note_of_acquire(context->memo, context->thread, digest_of(lock, flags),
				  version_of(lock));
}

static __always_inline bool *overflow_of(unsigned long lock)
{
	return &lg_overflowed_locks[lock / sizeof(long) % LG_OVERFLOW_PLACES];
}

/* A write is ordered after reads and writes, and a read after writes only. */
static __always_inline unsigned long key_of(unsigned long lock, unsigned long flag, bool writes)
{
	return (writes ? flag : ~flag) ^ any_flag(lock);
}

static __always_inline void acquire_flag(struct lg_context *context, unsigned long lock,
					 unsigned long flag, bool writes)
{
	lg_acquire_key(context, key_of(lock, flag, true));
	if (writes)
		lg_acquire_key(context, key_of(lock, flag, false));
}

static __always_inline void note_overflow(unsigned long lock)
{
	if (!READ_ONCE(*overflow_of(lock)))
		WRITE_ONCE(*overflow_of(lock), true);
}

#endif
