// SPDX-License-Identifier: MIT OR GPL-2.0
#include "intern.h"

/* Bounds the time of a hook when the table is nearly full. */
#define MAX_PROBES 48

static u32 bucket_of(const struct lg_intern *table, u64 key, u32 probe)
{
	u32 home = lg_hash(key ^ key >> 29, table->bits);

	return (home + probe * (probe + 1) / 2) & ((1U << table->bits) - 1);
}

u32 lg_intern(struct lg_intern *table, u64 key, bool *added)
{
	u32 probe;

	*added = false;
	for (probe = 0; probe < MAX_PROBES; probe++) {
		u32 bucket = bucket_of(table, key, probe);
		u64 found = READ_ONCE(table->keys[bucket]);

		if (!found) {
			found = cmpxchg(&table->keys[bucket], 0, key);
			*added = !found;
		}
		if (!found || found == key)
			return bucket + 1;
	}
	return 0;
}

u32 lg_intern_find(const struct lg_intern *table, u64 key)
{
	u32 probe;

	for (probe = 0; probe < MAX_PROBES; probe++) {
		u32 bucket = bucket_of(table, key, probe);
		u64 found = READ_ONCE(table->keys[bucket]);

		if (found == key)
			return bucket + 1;
		if (!found)
			break;
	}
	return 0;
}
