/* SPDX-License-Identifier: MIT OR GPL-2.0 */
/*
 * Which granules of memory were touched since they were last freed.
 *
 * A free clears a few bits here instead of searching the shadow. A page that
 * is evicted looks freed, which can hide a race but not invent one.
 */
#ifndef LOCKGAP_LIFETIME_H
#define LOCKGAP_LIFETIME_H

#include "base.h"

#define LG_GRANULE_SHIFT 3
#define LG_GRANULE (1UL << LG_GRANULE_SHIFT)
#define LG_PAGE_SHIFT 12
#define LG_PAGE_WORDS (1 << (LG_PAGE_SHIFT - LG_GRANULE_SHIFT - 6))
#define LG_PAGE_WAYS 4

struct lg_page {
	u64 touched[LG_PAGE_WORDS];
	u64 allocated[LG_PAGE_WORDS];	/* by instrumented code, which we saw happen */
};

struct lg_page_set {
	unsigned long numbers[LG_PAGE_WAYS];
	u32 next_victim;
	struct lg_page pages[LG_PAGE_WAYS];
};

struct lg_lifetimes {
	struct lg_page_set *sets;	/* 1 << bits of them, zeroed */
	unsigned int bits;
};

enum lg_age {
	LG_TOUCHED,
	LG_NEW_FROM_DRIVER,
	LG_NEW_FROM_ELSEWHERE,
};

/* Marks the granule at @address as touched, and says what it was until now. */
enum lg_age lg_lifetime_touch(struct lg_lifetimes *lifetimes, unsigned long address);
bool lg_lifetime_is_touched(struct lg_lifetimes *lifetimes, unsigned long address);
bool lg_lifetime_knows_page(struct lg_lifetimes *lifetimes, unsigned long address);
void lg_lifetime_begin(struct lg_lifetimes *lifetimes, unsigned long address, unsigned long size);
void lg_lifetime_end(struct lg_lifetimes *lifetimes, unsigned long address, unsigned long size);

#endif
