// SPDX-License-Identifier: MIT OR GPL-2.0
#include "lifetime.h"

/* In place of a page's number, while its bitmaps are being cleared for another. */
#define CHANGING_HANDS (~0UL)
/* Only so much of a large buffer is marked as the driver's own. */
#define MAX_CLAIMED_BYTES (4 * LG_PAGE_BYTES)

/* True if any granule had been touched. */
static bool clear_page(struct lg_page *page)
{
	unsigned int word;
	u64 touched = 0;

	for (word = 0; word < LG_PAGE_WORDS; word++) {
		touched |= READ_ONCE(page->touched[word]);
		WRITE_ONCE(page->touched[word], 0);
		WRITE_ONCE(page->allocated[word], 0);
	}
	return touched;
}

static bool end_alias(struct lg_lifetimes *lifetimes, struct lg_page *page)
{
	unsigned long address = READ_ONCE(page->alias);
	struct lg_page *alias = address ? lg_find_page(lifetimes, address) : NULL;

	WRITE_ONCE(page->alias, 0);
	return alias && clear_page(alias);
}

static struct lg_page *find_or_add(struct lg_lifetimes *lifetimes, unsigned long address)
{
	struct lg_page_set *set = lg_page_set_of(lifetimes, address);
	struct lg_page *page = lg_find_page(lifetimes, address);
	unsigned long number;
	unsigned int way;
	bool has_lost;

	if (page)
		return page;

	way = READ_ONCE(set->next_victim) % LG_PAGE_WAYS;
	number = READ_ONCE(set->numbers[way]);
	if (number == CHANGING_HANDS ||
	    cmpxchg(&set->numbers[way], number, CHANGING_HANDS) != number)
		return NULL;

	/* A rival may have added the page meanwhile, and a free would miss a second copy. */
	page = lg_find_page(lifetimes, address);
	if (page) {
		WRITE_ONCE(set->numbers[way], 0);
		return page;
	}

	page = &set->pages[way];
	/* Nothing would end the alias's life any more. */
	has_lost = end_alias(lifetimes, page);
	if (clear_page(page) || has_lost)
		lg_add(&set->evictions, 1);
	WRITE_ONCE(set->next_victim, way + 1);
	/* Nobody may find the new page with the bits of the evicted one. */
	smp_store_release(&set->numbers[way], address >> LG_PAGE_SHIFT);
	return page;
}

static __always_inline unsigned int granule_in_page(unsigned long address)
{
	return (address & (LG_PAGE_BYTES - 1)) >> LG_GRANULE_SHIFT;
}

static __always_inline bool is_set(const u64 *words, unsigned long address)
{
	unsigned int granule = granule_in_page(address);

	return READ_ONCE(words[granule / 64]) >> granule % 64 & 1;
}

static __always_inline void change_bits(u64 *word, u64 mask, bool value)
{
	u64 wanted = value ? mask : 0;
	u64 seen;

	do {
		seen = READ_ONCE(*word);
		if ((seen & mask) == wanted)
			return;
	} while (cmpxchg(word, seen, (seen & ~mask) | wanted) != seen);
}

/* The range is the bytes from @first to @last of one page. */
static __always_inline void renew(struct lg_page *page, unsigned long first, unsigned long last,
				  bool allocated)
{
	unsigned int from = granule_in_page(first), to = granule_in_page(last);
	u64 mask = ~0ULL << from % 64;
	unsigned int word;

	for (word = from / 64; word <= to / 64; word++, mask = ~0ULL) {
		if (word == to / 64)
			mask &= ~0ULL >> (63 - to % 64);
		change_bits(&page->touched[word], mask, false);
		change_bits(&page->allocated[word], mask, allocated);
	}
}

static __always_inline void renew_range(struct lg_lifetimes *lifetimes, unsigned long address,
					unsigned long size, bool allocated)
{
	while (size) {
		unsigned long step = min(size, LG_PAGE_BYTES - (address & (LG_PAGE_BYTES - 1)));
		struct lg_page *page = allocated ? find_or_add(lifetimes, address) :
						   lg_find_page(lifetimes, address);

		if (page)
			renew(page, address, address + step - 1, allocated);
		if (page && step == LG_PAGE_BYTES)
			end_alias(lifetimes, page);
		address += step;
		size -= step;
	}
}

enum lg_age lg_lifetime_touch(struct lg_lifetimes *lifetimes, unsigned long address)
{
	struct lg_page *page = find_or_add(lifetimes, address);
	unsigned int granule = granule_in_page(address);

	if (!page)
		return LG_NEW_FROM_ELSEWHERE;
	if (is_set(page->touched, address))
		return LG_TOUCHED;
	change_bits(&page->touched[granule / 64], 1ULL << granule % 64, true);
	return is_set(page->allocated, address) ? LG_NEW_FROM_DRIVER : LG_NEW_FROM_ELSEWHERE;
}

bool lg_lifetime_is_touched(struct lg_lifetimes *lifetimes, unsigned long address)
{
	struct lg_page *page = lg_find_page(lifetimes, address);

	return page && is_set(page->touched, address);
}

void lg_lifetime_alias(struct lg_lifetimes *lifetimes, unsigned long address, unsigned long alias)
{
	struct lg_page *page = find_or_add(lifetimes, address);

	if (page)
		WRITE_ONCE(page->alias, alias);
}

unsigned long lg_lifetime_evictions(const struct lg_lifetimes *lifetimes)
{
	unsigned long total = 0;
	unsigned int i;

	for (i = 0; i <= lifetimes->mask; i++)
		total += READ_ONCE(lifetimes->sets[i].evictions);
	return total;
}

void lg_lifetime_begin(struct lg_lifetimes *lifetimes, unsigned long address, unsigned long size)
{
	unsigned long claimed = min(size, MAX_CLAIMED_BYTES);

	renew_range(lifetimes, address, claimed, true);
	lg_lifetime_end_slow(lifetimes, address + claimed, size - claimed);
}

void lg_lifetime_end_slow(struct lg_lifetimes *lifetimes, unsigned long address,
			  unsigned long size)
{
	renew_range(lifetimes, address, size, false);
}
