// SPDX-License-Identifier: MIT OR GPL-2.0
/* The values that the driver compares. They tell the search what an input should have been. */
#include <linux/export.h>
#include <linux/hash.h>
#include <linux/kernel.h>

#include "sightings.h"

/* Enough for a loop over a table of formats, and few enough that a busy one leaves room. */
#define CALLS_PER_PLACE 128

u8 __lockgap_surveying;
EXPORT_SYMBOL(__lockgap_surveying);

static void note(u64 a, u64 b, u32 size)
{
	if (a != b)
		lg_sight((struct lockgap_sighting){ LOCKGAP_SAW_COMPARISON, size, a, b },
			 a * GOLDEN_RATIO_64 + b);
}

void __lockgap_compare(u64 a, u64 b, u32 size)
{
	if (lg_count_call(_RET_IP_) < CALLS_PER_PLACE)
		note(a, b, size);
}
EXPORT_SYMBOL(__lockgap_compare);

void __lockgap_switch(u64 value, const u64 *cases, u32 count, u32 size)
{
	if (lg_count_call(_RET_IP_) >= CALLS_PER_PLACE)
		return;
	while (count--)
		note(value, *cases++, size);
}
EXPORT_SYMBOL(__lockgap_switch);
