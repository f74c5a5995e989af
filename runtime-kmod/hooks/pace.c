// SPDX-License-Identifier: MIT OR GPL-2.0
#include <linux/jiffies.h>

#include "../common/arena.h"
#include "pace.h"

/* Few sites ever run, and two that share a place only get stalls of the wrong length. */
#define SITES_PER_PLACE 32
#define MEMORY HZ
#define LONGEST_INTERVAL (60 * HZ)

/* In jiffies. */
static struct pace {
	u32 last_run, interval;
} *paces __read_mostly;

static u32 place_count __read_mostly;

int lg_pace_init(u32 site_capacity)
{
	place_count = site_capacity / SITES_PER_PLACE;
	paces = lg_arena_alloc(place_count * sizeof(*paces));
	return paces ? 0 : -ENOMEM;
}

static struct pace *pace_of(const struct lockgap_site *site)
{
	return &paces[(site - site->lead)->id & (place_count - 1)];
}

static u32 silence_of(const struct lockgap_site *site)
{
	u32 last_run = READ_ONCE(pace_of(site)->last_run);

	if (!last_run || ~READ_ONCE((site - site->lead)->open))
		return 0;
	return min_t(u32, (u32)jiffies - last_run, LONGEST_INTERVAL);
}

/* Sites run in bursts, and a stall mostly begins in a long pause. So each counts by its length. */
void lg_pace_note(const struct lockgap_site *site)
{
	struct pace *pace = pace_of(site);
	u32 now = jiffies;
	u32 pause;

	if (READ_ONCE(pace->last_run) == now)
		return;
	pause = silence_of(site);
	WRITE_ONCE(pace->last_run, now);
	WRITE_ONCE(pace->interval,
		   (READ_ONCE(pace->interval) * MEMORY + pause * pause) / (MEMORY + pause));
}

void lg_pace_resume(const struct lockgap_site *site)
{
	struct pace *pace = pace_of(site);

	WRITE_ONCE(pace->last_run, jiffies);
	/* A burst that fits in one jiffy leaves no pause to learn from. */
	WRITE_ONCE(pace->interval, READ_ONCE(pace->interval) / 2);
}

u64 lg_pace_interval_ns(const struct lockgap_site *site)
{
	return jiffies_to_nsecs(max(READ_ONCE(pace_of(site)->interval), silence_of(site)));
}
