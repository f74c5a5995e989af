/* SPDX-License-Identifier: MIT OR GPL-2.0 */
/* A cache from each granule of memory to the few accesses that last touched it. */
#ifndef LOCKGAP_SHADOW_H
#define LOCKGAP_SHADOW_H

#include "lockset.h"

#define LG_CELL_ENTRIES 8
#define LG_CELL_WAYS 4

enum lg_entry_flag {
	LG_ENTRY_WRITE = 1 << 0,
	LG_ENTRY_SETUP = 1 << 1,	/* set-up of an object that nobody else had touched */
};

struct lg_shadow_entry {
	u64 epoch;
	u32 class_id;
	u16 cpu;
	u8 bytes;	/* one bit for each byte of the granule */
	u8 flags : 2;
	u8 level : 2;
	u8 excludes : 3; /* how many levels, from the task up, could not run on this CPU */
	struct lg_lockset locks;
};

struct lg_cell {
	struct lg_shadow_entry entries[LG_CELL_ENTRIES];
};

struct lg_cell_set {
	u32 busy;
	u8 counts[LG_CELL_WAYS];
	unsigned long granules[LG_CELL_WAYS];
	struct lg_cell cells[LG_CELL_WAYS];
};

struct lg_shadow {
	struct lg_cell_set *sets;	/* 1 << bits of them, zeroed */
	unsigned int bits;
};

/* One granule's history, held exclusively from lg_shadow_open() to lg_shadow_close(). */
struct lg_history {
	struct lg_cell_set *set;
	struct lg_shadow_entry *entries;
	u8 *count;
	unsigned long evicted;	/* the granule whose history had to make room, or 0 */
};

/* Never waits: false if somebody else has that part of the shadow open. */
bool lg_shadow_open(struct lg_shadow *shadow, unsigned long granule, struct lg_history *history);
/* False if it took the place of an access of another class. */
bool lg_shadow_remember(struct lg_history *history, const struct lg_shadow_entry *entry);
void lg_shadow_close(struct lg_history *history);

/* They share bytes, and one writes. */
static inline bool lg_entries_conflict(const struct lg_shadow_entry *a,
				       const struct lg_shadow_entry *b)
{
	return (a->bytes & b->bytes) && ((a->flags | b->flags) & LG_ENTRY_WRITE);
}

#endif
