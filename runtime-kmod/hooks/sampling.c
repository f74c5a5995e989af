// SPDX-License-Identifier: MIT OR GPL-2.0
#include <linux/bitmap.h>
#include <linux/module.h>
#include <linux/rcupdate.h>

#include "../common/arena.h"
#include "pace.h"
#include "sampling.h"

#define COLD_BUDGET 32
#define HOT_BUDGET 8
/* A budget that is never spent. */
#define PINNED U8_MAX
/* A hot site backs off for at most 1 << MAX_BACKOFF ticks. */
#define MAX_BACKOFF 4
/* A site whose budget lasts this long, at about 16 runs a second, counts as cold. */
#define COLD_TICKS_PER_BUDGET (1000 / LG_TICK_MS / 16)

static bool sampling = true;
module_param(sampling, bool, 0444);
MODULE_PARM_DESC(sampling, "Check hot accesses only now and then; 0 checks every one");

static struct lockgap_site **sites __read_mostly;
static unsigned long *backing_off __read_mostly;
static unsigned int site_bits __read_mostly;
static u32 sites_end;
static u32 tick;

int lg_sampling_init(void)
{
	sites = lg_arena_array(LG_SHARE_SITES, sizeof(*sites), LOCKGAP_FIELD_BITS, &site_bits);
	backing_off = lg_arena_alloc(BITS_TO_LONGS(1U << site_bits) * sizeof(long));
	return sites && backing_off ? 0 : -ENOMEM;
}

u32 lg_site_capacity(void)
{
	return 1U << site_bits;
}

void lg_site_add(struct lockgap_site *site, u32 id)
{
	site->id = id;
	site->budget = COLD_BUDGET;
	site->refilled = READ_ONCE(tick);
	/* The site is set up before the log's writer can find it. */
	smp_store_release(&sites[id], site);
	WRITE_ONCE(sites_end, max(sites_end, id + 1));
}

void lg_sites_remove(u32 first, u32 count)
{
	while (count--)
		WRITE_ONCE(sites[first++], NULL);
	synchronize_rcu();
}

struct lockgap_site *lg_site(u32 id)
{
	return id < lg_site_capacity() ? READ_ONCE(sites[id]) : NULL;
}

/* Two CPUs may lose each other's update. That costs one check more or less. */
void lg_spend_budget(struct lockgap_site *site)
{
	u8 budget = READ_ONCE(site->budget);

	if (!sampling || !budget || budget == PINNED)
		return;
	WRITE_ONCE(site->budget, budget - 1);
	if (budget == 1)
		set_bit(site->id, backing_off);
}

void lg_arm(struct lockgap_site *site, u8 times)
{
	struct lockgap_site *gate = site - site->lead;

	if (READ_ONCE(gate->budget) < times)
		WRITE_ONCE(gate->budget, times);
}

void lg_pin(struct lockgap_site *site)
{
	lg_arm(site, PINNED);
}

void lg_unpin(struct lockgap_site *site)
{
	struct lockgap_site *gate = site - site->lead;

	if (READ_ONCE(gate->budget) == PINNED)
		WRITE_ONCE(gate->budget, lg_site_is_cold(gate) ? COLD_BUDGET : 1);
}

static void refill_after_backoff(struct lockgap_site *site)
{
	u32 age = tick - site->refilled;
	u8 backoff = site->backoff;
	u32 pause = backoff ? 1U << backoff : 0;

	if (age < pause || READ_ONCE(site->budget) == PINNED)
		return;
	if (age - pause >= (backoff ? HOT_BUDGET : COLD_BUDGET) * COLD_TICKS_PER_BUDGET)
		backoff = 0;
	else if (backoff < MAX_BACKOFF)
		backoff++;

	clear_bit(site->id, backing_off);
	lg_pace_resume(site);
	site->refilled = tick;
	WRITE_ONCE(site->backoff, backoff);
	WRITE_ONCE(site->budget, backoff ? HOT_BUDGET : COLD_BUDGET);
}

void lg_sampling_tick(void)
{
	u32 end = READ_ONCE(sites_end);
	unsigned int id;

	WRITE_ONCE(tick, tick + 1);
	rcu_read_lock();
	for_each_set_bit(id, backing_off, end) {
		struct lockgap_site *site = lg_site(id);

		if (site)
			refill_after_backoff(site);
		else
			clear_bit(id, backing_off);
	}
	rcu_read_unlock();
}
