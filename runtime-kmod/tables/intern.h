/* SPDX-License-Identifier: MIT OR GPL-2.0 */
/* A set of non-zero keys that only grows. It takes no lock, so NMIs may use it. */
#ifndef LOCKGAP_INTERN_H
#define LOCKGAP_INTERN_H

#include "base.h"

struct lg_intern {
	u64 *keys;	/* 1 << bits of them, zeroed */
	unsigned int bits;
};

/* The id of @key, from 1 up, or 0 if there is no room. Exactly one caller sees @added set. */
u32 lg_intern(struct lg_intern *table, u64 key, bool *added);
/* The id of @key, or 0 if it was never added. */
u32 lg_intern_find(const struct lg_intern *table, u64 key);

static inline u64 lg_intern_key(const struct lg_intern *table, u32 id)
{
	return READ_ONCE(table->keys[id - 1]);
}

#endif
