// SPDX-License-Identifier: MIT OR GPL-2.0
#include <linux/mm.h>
#include <linux/preempt.h>

#include "../common/arena.h"
#include "../common/records.h"
#include "memory.h"

struct lg_lifetimes lg_lifetimes __read_mostly;
struct lg_shadow lg_shadow __read_mostly;

int lg_memory_init(void)
{
	unsigned int bits;

	lg_shadow.sets = lg_arena_array(LG_SHARE_SHADOW, sizeof(*lg_shadow.sets), 24,
					&lg_shadow.bits);
	lg_lifetimes.sets = lg_arena_array(LG_SHARE_LIFETIMES, sizeof(*lg_lifetimes.sets), 20, &bits);
	lg_lifetimes.mask = (1UL << bits) - 1;
	return lg_shadow.sets && lg_lifetimes.sets ? 0 : -ENOMEM;
}

/* vfree() has no tracepoint, but the pages that it frees have. */
static void tie_to_its_page(unsigned long granule)
{
	struct page *page = is_vmalloc_addr((void *)granule) ? vmalloc_to_page((void *)granule) : NULL;

	if (page)
		lg_lifetime_alias(&lg_lifetimes, (unsigned long)page_address(page), granule);
}

bool lg_open_history(unsigned long granule, struct lg_history *history, enum lg_age *age,
		     u32 function_id)
{
	if (!lg_shadow_open(&lg_shadow, granule, history)) {
		lg_count(LG_SHADOW_BUSY);
		return false;
	}
	if (history->evicted && lg_lifetime_is_touched(&lg_lifetimes, history->evicted))
		lg_meet_limit(LG_EVICTED_HISTORIES, function_id);
	*age = lg_lifetime_touch(&lg_lifetimes, granule);
	if (*age != LG_TOUCHED) {
		*history->count = 0;
		tie_to_its_page(granule);
	}
	return true;
}

bool lg_mark_if_new(unsigned long address, u32 function_id)
{
	enum lg_age age = LG_TOUCHED;
	struct lg_history history;

	preempt_disable();
	if (lg_open_history(round_down(address, LG_GRANULE), &history, &age, function_id))
		lg_shadow_close(&history);
	preempt_enable();
	return age != LG_TOUCHED;
}
