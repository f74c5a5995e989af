// SPDX-License-Identifier: MIT OR GPL-2.0
/* Catches a race in the act: stalls at one access and watches its bytes. */
#include <linux/jiffies.h>
#include <linux/mutex.h>
#include <linux/rcupdate.h>

#include "../common/records.h"
#include "../tables/intern.h"
#include "sampling.h"
#include "stall.h"

#define SITE_BITS 14
#define PERCENT_OF_TIME 40
#define PAUSE (HZ / 10)

/* One side of a planned pair. The sides that stall at one site form a list. */
struct side {
	u32 other_site;
	u16 finding;
	u16 next;	/* an index plus one, or 0 */
};

struct planned_site {
	u16 first_side;
	u16 fruitless;
	u32 last;	/* jiffies */
};

struct watch {
	u32 generation;	/* odd while a context is stalled */
	u32 site_id;
	const struct lg_context *context;
	unsigned long address, size;
	struct lg_shadow_entry entry;
};

bool lg_confirming __read_mostly;

static u64 site_keys[1 << SITE_BITS];
static struct lg_intern site_index = { site_keys, SITE_BITS };
static struct planned_site planned_sites[1 << SITE_BITS];
static struct side sides[2 * LOCKGAP_PLAN_MAX_PAIRS];
static unsigned int side_count;
static DECLARE_BITMAP(witnessed, LOCKGAP_PLAN_MAX_FINDINGS);
static DEFINE_MUTEX(plan_lock);
static struct watch watch;

#define for_each_side(side, planned)							\
	for (u16 index = smp_load_acquire(&(planned)->first_side); /* see add_side() */	\
	     index && ((side) = &sides[index - 1]); index = (side)->next)

static int add_side(u32 finding, u32 site, u32 other_site)
{
	bool added;
	u32 id = lg_intern(&site_index, site, &added);

	if (!id || side_count == ARRAY_SIZE(sides))
		return -ENOSPC;
	sides[side_count++] = (struct side){ other_site, finding, planned_sites[id - 1].first_side };
	/* Hooks walk the list without the lock. */
	smp_store_release(&planned_sites[id - 1].first_side, side_count);
	return 0;
}

int lg_confirm_plan(u32 finding, u32 site, u32 other_site)
{
	int error;

	if (finding >= LOCKGAP_PLAN_MAX_FINDINGS || !site || !other_site)
		return -EINVAL;
	mutex_lock(&plan_lock);
	error = add_side(finding, site, other_site) ?: add_side(finding, other_site, site);
	mutex_unlock(&plan_lock);
	WRITE_ONCE(lg_confirming, true);
	return error;
}

static void check_watch(const struct lg_context *context, const struct planned_site *planned,
			const struct lg_shadow_entry *entry, unsigned long address, unsigned long size)
{
	/* Pairs with the release in stall_and_watch(). */
	u32 generation = smp_load_acquire(&watch.generation);
	struct lg_shadow_entry mine = *entry;
	const struct side *side;
	struct watch seen;

	/* The next stall may be writing it. */
	seen = data_race(watch);
	/* The copy is good only if the same stall is still going on. */
	smp_rmb();
	if (!(generation & 1) || READ_ONCE(watch.generation) != generation ||
	    seen.context == context || address >= seen.address + seen.size ||
	    seen.address >= address + size)
		return;
	mine.bytes = seen.entry.bytes;
	if (!lg_entries_conflict(&seen.entry, &mine))
		return;

	lg_record(LOCKGAP_RECORD_CANDIDATE,
		  lockgap_key_of(seen.entry.class_id, entry->class_id,
				 LOCKGAP_CANDIDATE_WITNESSED, 0));
	for_each_side(side, planned) {
		if (side->other_site == seen.site_id)
			set_bit(side->finding, witnessed);
	}
}

static bool is_settled(const void *data)
{
	const struct planned_site *planned = data;
	const struct side *side;

	for_each_side(side, planned) {
		if (!test_bit(side->finding, witnessed))
			return false;
	}
	return true;
}

/* Renews the other sides' budgets, since they may run many times on other objects first. */
static bool arm_until_settled(const void *data)
{
	const struct planned_site *planned = data;
	const struct side *side;

	rcu_read_lock();
	for_each_side(side, planned) {
		struct lockgap_site *other = lg_site(side->other_site);

		if (other && !test_bit(side->finding, witnessed))
			lg_arm(other, 8);
	}
	rcu_read_unlock();
	return is_settled(planned);
}

static void stall_and_watch(const struct lg_context *context, const struct planned_site *planned,
			    const struct watch *wanted)
{
	u32 generation = watch.generation;

	watch.site_id = wanted->site_id;
	watch.context = context;
	watch.address = wanted->address;
	watch.size = wanted->size;
	watch.entry = wanted->entry;
	/* The watch is whole before it is announced. */
	smp_store_release(&watch.generation, generation + 1);
	lg_stall_until(arm_until_settled, planned);
	WRITE_ONCE(watch.generation, generation + 2);
	/* Whoever comes after this context has moved on must not find the watch. */
	smp_mb();
	lg_stall_end();
}

void lg_confirm(struct lg_context *context, struct lockgap_site *site,
		const struct lg_shadow_entry *entry, unsigned long address, unsigned long size)
{
	struct watch wanted = { 0, site->id, context, address, size, *entry };
	bool is_rare = lg_site_is_cold(site - site->lead);
	u32 id = lg_intern_find(&site_index, site->id);
	struct planned_site *planned;

	if (!id)
		return;
	planned = &planned_sites[id - 1];
	if (atomic_read(&lg_stalling)) {
		check_watch(context, planned, entry, address, size);
		return;
	}
	/* A site that keeps waiting in vain pauses longer, and leaves the time to others. */
	if (is_settled(planned) || (u32)jiffies - planned->last < PAUSE * planned->fruitless ||
	    !lg_stall_begin(context, is_rare, PERCENT_OF_TIME))
		return;

	planned->last = jiffies;
	planned->fruitless = min(planned->fruitless + 1, 10);
	stall_and_watch(context, planned, &wanted);
}
