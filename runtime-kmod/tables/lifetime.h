/* SPDX-License-Identifier: MIT OR GPL-2.0 */
/*
 * Which granules of memory were touched in the life of the object that they are part of.
 *
 * The end of a life clears a few bits here instead of searching the shadow. A page that
 * is evicted looks freed, which can hide a race but not invent one.
 */
#ifndef LOCKGAP_LIFETIME_H
#define LOCKGAP_LIFETIME_H

#include "base.h"

#define LG_GRANULE_SHIFT 3
#define LG_GRANULE (1UL << LG_GRANULE_SHIFT)
#define LG_PAGE_SHIFT 12
#define LG_PAGE_BYTES (1UL << LG_PAGE_SHIFT)
#define LG_PAGE_WORDS (1 << (LG_PAGE_SHIFT - LG_GRANULE_SHIFT - 6))
#define LG_PAGE_WAYS 4

struct lg_page {
	u64 touched[LG_PAGE_WORDS];
	u64 allocated[LG_PAGE_WORDS];	/* by instrumented code, which we saw happen */
	unsigned long alias;		/* where else this page is mapped, or 0 */
};

struct lg_page_set {
	unsigned long numbers[LG_PAGE_WAYS];
	u32 next_victim;	/* from 1 up, once the set is in use */
	u32 evictions;
	struct lg_page pages[LG_PAGE_WAYS];
};

struct lg_lifetimes {
	struct lg_page_set *sets;	/* zeroed */
	unsigned long mask;		/* their number, a power of two, less one */
};

enum lg_age {
	LG_TOUCHED,
	LG_NEW_FROM_DRIVER,
	LG_NEW_FROM_ELSEWHERE,
};

/* Marks the granule at @address as touched, and says what it was until now. */
enum lg_age lg_lifetime_touch(struct lg_lifetimes *lifetimes, unsigned long address);
bool lg_lifetime_is_touched(struct lg_lifetimes *lifetimes, unsigned long address);
void lg_lifetime_begin(struct lg_lifetimes *lifetimes, unsigned long address, unsigned long size);
void lg_lifetime_end_slow(struct lg_lifetimes *lifetimes, unsigned long address,
			  unsigned long size);
/* When the whole page at @address ends its life, so does the one at @alias. */
void lg_lifetime_alias(struct lg_lifetimes *lifetimes, unsigned long address, unsigned long alias);
/* Of pages with touched granules. */
unsigned long lg_lifetime_evictions(const struct lg_lifetimes *lifetimes);

static __always_inline struct lg_page_set *lg_page_set_of(const struct lg_lifetimes *lifetimes,
							  unsigned long address)
{
	/* Folded, so that objects which are aligned to many pages do not share a few sets. */
	return &lifetimes->sets[(address >> LG_PAGE_SHIFT ^ address >> (LG_PAGE_SHIFT + 9)) &
				lifetimes->mask];
}

static __always_inline struct lg_page *lg_find_page(const struct lg_lifetimes *lifetimes,
						    unsigned long address)
{
	struct lg_page_set *set = lg_page_set_of(lifetimes, address);
	unsigned int way;

	for (way = 0; way < LG_PAGE_WAYS; way++) {
		if (READ_ONCE(set->numbers[way]) == address >> LG_PAGE_SHIFT)
			return &set->pages[way];
	}
	return NULL;
}

/* For every object of the kernel. Most lie in one page that no driver has touched. */
static __always_inline void lg_lifetime_end(struct lg_lifetimes *lifetimes, unsigned long address,
					    unsigned long size)
{
	const struct lg_page_set *set = lg_page_set_of(lifetimes, address);

	if (address % LG_PAGE_BYTES + size > LG_PAGE_BYTES ||
	    (READ_ONCE(set->next_victim) && lg_find_page(lifetimes, address)))
		lg_lifetime_end_slow(lifetimes, address, size);
}

#endif
