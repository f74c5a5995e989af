// SPDX-License-Identifier: MIT OR GPL-2.0
#include <linux/cache.h>
#include <linux/minmax.h>

#include <asm/barrier.h>

#include "texts.h"

static struct {
	unsigned long start, size;
} texts[LG_MAX_MODULES * LG_TEXT_KINDS] __read_mostly;
static unsigned int text_count __read_mostly;

void lg_texts_set(unsigned int module, enum lg_text_kind kind, unsigned long start,
		  unsigned long size)
{
	unsigned int index = module * LG_TEXT_KINDS + kind;

	/* A module's ranges are empty before it comes, and none of its code runs meanwhile. */
	if (size)
		WRITE_ONCE(texts[index].start, start);
	/* Pairs with the acquire below. */
	smp_store_release(&texts[index].size, size);
	WRITE_ONCE(text_count, max(text_count, index + 1));
}

bool lg_texts_contain(unsigned long address)
{
	unsigned int i;

	for (i = 0; i < READ_ONCE(text_count); i++) {
		/* Pairs with the release above. */
		unsigned long size = smp_load_acquire(&texts[i].size);

		if (address - READ_ONCE(texts[i].start) < size)
			return true;
	}
	return false;
}
