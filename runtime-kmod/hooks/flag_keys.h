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
