// SPDX-License-Identifier: MIT OR GPL-2.0
#include <linux/preempt.h>

#include "../common/arena.h"
#include "memory.h"

struct lg_lifetimes lg_lifetimes __read_mostly;
struct lg_shadow lg_shadow __read_mostly;

int lg_memory_init(void)
{
	lg_shadow.sets = lg_arena_array(LG_SHARE_SHADOW, sizeof(*lg_shadow.sets), 24,
					&lg_shadow.bits);
	lg_lifetimes.sets = lg_arena_array(LG_SHARE_LIFETIMES, sizeof(*lg_lifetimes.sets), 20,
					   &lg_lifetimes.bits);
	return lg_shadow.sets && lg_lifetimes.sets ? 0 : -ENOMEM;
}

bool lg_mark_if_new(unsigned long address)
{
	enum lg_age age = LG_TOUCHED;
	struct lg_history history;

	preempt_disable();
	if (lg_open_history(round_down(address, LG_GRANULE), &history, &age))
		lg_shadow_close(&history);
	preempt_enable();
	return age != LG_TOUCHED;
}
