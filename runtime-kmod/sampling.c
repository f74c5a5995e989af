// SPDX-License-Identifier: MIT OR GPL-2.0
#include <linux/bitmap.h>
#include <linux/module.h>
#include <linux/rcupdate.h>

#include "arena.h"
#include "sampling.h"

#define COLD_CREDIT 32
#define HOT_CREDIT 8
/* A hot site rests for at most 1 << MAX_RESTS ticks. */
#define MAX_RESTS 4
/* A site whose credit lasts this long, at about 16 runs a second, counts as cold. */
#define COLD_TICKS_PER_CREDIT (1000 / LG_TICK_MS / 16)

static bool sampling = true;
module_param(sampling, bool, 0444);
MODULE_PARM_DESC(sampling, "Check hot accesses only now and then; 0 checks every one");

static struct lockgap_site **sites __read_mostly;
static unsigned long *resting __read_mostly;
static unsigned int site_bits __read_mostly;
static u32 sites_end;
static u32 tick;

int lg_sampling_init(void)
{
	sites = lg_arena_array(LG_SHARE_SITES, sizeof(*sites), LOCKGAP_FIELD_BITS, &site_bits);
	resting = lg_arena_take(BITS_TO_LONGS(1U << site_bits) * sizeof(long));
	return sites && resting ? 0 : -ENOMEM;
}

u32 lg_site_capacity(void)
{
	return 1U << site_bits;
}

void lg_site_add(struct lockgap_site *site, u32 id)
{
	site->id = id;
	site->credit = COLD_CREDIT;
	site->refilled = READ_ONCE(tick);
	/* The site is set up before the recording thread can find it. */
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
void lg_spend_credit(struct lockgap_site *site)
{
	u8 credit = READ_ONCE(site->credit);

	if (!sampling || !credit)
		return;
	WRITE_ONCE(site->credit, credit - 1);
	if (credit == 1)
		set_bit(site->id, resting);
}

void lg_arm(struct lockgap_site *site, u8 times)
{
	struct lockgap_site *gate = site - site->lead;

	if (READ_ONCE(gate->credit) < times)
		WRITE_ONCE(gate->credit, times);
}

static void refill_if_rested(struct lockgap_site *site)
{
	u32 age = tick - site->refilled;
	u8 rests = site->rests;
	u32 rest = rests ? 1U << rests : 0;

	if (age < rest)
		return;
	if (age - rest >= (rests ? HOT_CREDIT : COLD_CREDIT) * COLD_TICKS_PER_CREDIT)
		rests = 0;
	else if (rests < MAX_RESTS)
		rests++;

	clear_bit(site->id, resting);
	site->refilled = tick;
	WRITE_ONCE(site->rests, rests);
	WRITE_ONCE(site->credit, rests ? HOT_CREDIT : COLD_CREDIT);
}

void lg_sampling_tick(void)
{
	u32 end = READ_ONCE(sites_end);
	unsigned int id;

	WRITE_ONCE(tick, tick + 1);
	rcu_read_lock();
	for_each_set_bit(id, resting, end) {
		struct lockgap_site *site = lg_site(id);

		if (site)
			refill_if_rested(site);
		else
			clear_bit(id, resting);
	}
	rcu_read_unlock();
}
