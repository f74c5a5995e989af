/* SPDX-License-Identifier: MIT OR GPL-2.0 */
/*
 * All that the tables and queues take from the kernel. The unit tests supply
 * these few headers to build them in user space.
 */
#ifndef LOCKGAP_BASE_H
#define LOCKGAP_BASE_H

#include <linux/atomic.h>
#include <linux/kernel.h>
#include <linux/string.h>

#include "../abi.h"

#define LG_HASH_FACTOR 0x9e3779b97f4a7c15ULL

/* The top @bits bits of a multiplicative hash; @bits is 1 to 32. */
static inline u32 lg_hash(u64 value, unsigned int bits)
{
	return (value * LG_HASH_FACTOR) >> (64 - bits);
}

/* An atomic addition to a plain integer. */
#define lg_add(place, amount) do {					\
	__typeof__(place) lg_place = (place);				\
	__typeof__(*lg_place) lg_seen;					\
									\
	do {								\
		lg_seen = READ_ONCE(*lg_place);				\
	} while (cmpxchg(lg_place, lg_seen, lg_seen + (amount)) != lg_seen);	\
} while (0)

#endif
