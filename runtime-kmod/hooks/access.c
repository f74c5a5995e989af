// SPDX-License-Identifier: MIT OR GPL-2.0
/* The hooks that check an access against those that came before it, and announce new objects. */
#include <linux/cpumask.h>
#include <linux/export.h>
#include <linux/irqflags.h>
#include <linux/sched/task_stack.h>

#include "../common/counters.h"
#include "../common/records.h"
#include "locks.h"
#include "memory.h"
#include "order.h"
#include "overlap.h"
#include "sampling.h"
#include "stall.h"

/* Of a long copy, only the start is recorded, and the granules that somebody else touched. */
#define ALWAYS_RECORDED_BYTES 256
#define MAX_SEARCHED_BYTES 16384
/* Bits in a site's Bloom filter from which on it counts as walking over a ring or a pool. */
#define SPREAD_BITS 4
#define REARM_BUDGET 4

struct check {
	struct lg_context *context;
	struct lockgap_site *site;
	struct lg_shadow_entry entry;
	u32 path;
	bool is_own_new_object;
	bool is_rare;
	/* The path of an access that this one races with and has not yet been seen beside. */
	u32 awaited_path;
};

static bool is_on_own_stack(const struct lg_context *context, unsigned long address)
{
	if (address - (unsigned long)task_stack_page(current) < THREAD_SIZE)
		return true;
	return context->level != LOCKGAP_TASK && address - current_stack_pointer < IRQ_STACK_SIZE;
}

static bool is_recent_object(const struct lg_context *context, unsigned long address)
{
	unsigned int i;

	for (i = 0; i < LG_RECENT_OBJECTS; i++) {
		if (address - context->recent[i].start < context->recent[i].size)
			return true;
	}
	return false;
}

static unsigned int excluded_levels(const struct lg_context *context)
{
	if (context->level == LOCKGAP_NMI)
		return LOCKGAP_NMI + 1;
	if (irqs_disabled())
		return LOCKGAP_HARDIRQ + 1;
	if (softirq_count())
		return LOCKGAP_SOFTIRQ + 1;
	return preemptible() ? 0 : LOCKGAP_TASK + 1;
}

static u32 candidate_flags(const struct lg_shadow_entry *earlier,
			   const struct lg_shadow_entry *later)
{
	if (earlier->cpu != later->cpu || earlier->excludes <= later->level ||
	    later->excludes <= earlier->level)
		return 0;
	return LOCKGAP_CANDIDATE_ON_ONE_CPU | (later->cpu & 1 ? LOCKGAP_CANDIDATE_ON_ODD_CPU : 0);
}

/* With one CPU, the other access can come during a stall only by cutting into this one. */
static bool could_come_meanwhile(const struct lg_shadow_entry *other,
				 const struct lg_shadow_entry *waiting)
{
	return num_online_cpus() > 1 || waiting->excludes <= other->level;
}

static noinline void report_candidate(struct check *check, const struct lg_shadow_entry *earlier)
{
	u64 class = lg_record_key(LOCKGAP_RECORD_CLASS, earlier->class_id);
	struct lockgap_site *site = lg_site(lockgap_field_of(class, 0));
	u32 path = lockgap_field_of(class, 1);

	lg_record(LOCKGAP_RECORD_CANDIDATE,
		  lockgap_key_of(earlier->class_id, check->entry.class_id,
				 candidate_flags(earlier, &check->entry), 0));

	/* Waiting is worth it only for something busy, and for a race that will be shown. */
	if (site && !lg_site_is_cold(site - site->lead) &&
	    could_come_meanwhile(earlier, &check->entry) &&
	    (earlier->held[0] || check->entry.held[0]) &&
	    !(site->flags & check->site->flags & LOCKGAP_SITE_MARKED) &&
	    !lg_paths_overlapped(check->path, path))
		check->awaited_path = path;
}

/* A hot site may back off for longer than this object lives, so a rare access renews its budget. */
static void rearm(const struct lg_shadow_entry *earlier)
{
	u64 class = lg_record_key(LOCKGAP_RECORD_CLASS, earlier->class_id);
	struct lockgap_site *site = lg_site(lockgap_field_of(class, 0));

	/* Not while it has budget: two busy sites would keep each other from backing off. */
	if (site && !READ_ONCE((site - site->lead)->budget))
		lg_arm(site, REARM_BUDGET);
}

/*
 * Handing over a lock orders nothing, except an object's first publication. So
 * what its maker does to an object before anybody else has touched it is set-up.
 */
static bool is_setup(const struct check *check, const struct lg_history *history,
		     unsigned long granule, enum lg_age age)
{
	unsigned int i;

	if (check->site->flags & (LOCKGAP_SITE_PUBLISHED | LOCKGAP_SITE_LOCAL) ||
	    granule >= __START_KERNEL_map)
		return false;
	if (age != LG_TOUCHED)
		return check->is_own_new_object ||
		       (age == LG_NEW_FROM_ELSEWHERE && check->entry.flags & LG_ENTRY_WRITE);

	for (i = 0; i < *history->count; i++) {
		const struct lg_shadow_entry *old = &history->entries[i];

		if (!(old->flags & LG_ENTRY_SETUP) ||
		    (!check->is_own_new_object && old->epoch != check->entry.epoch))
			return false;
	}
	return true;
}

static void check_granule(struct check *check, unsigned long granule)
{
	struct lg_history history;
	enum lg_age age;
	unsigned int i;

	if (!lg_open_history(granule, &history, &age))
		return;

	for (i = 0; i < *history.count; i++) {
		const struct lg_shadow_entry *earlier = &history.entries[i];

		if (earlier->flags & LG_ENTRY_SETUP || !lg_entries_conflict(earlier, &check->entry))
			continue;
		if (!lg_clock_knows(&lg_timeline, check->context->thread, earlier->epoch))
			report_candidate(check, earlier);
		else if (check->is_rare && lg_slot_of(earlier->epoch ^ check->entry.epoch))
			rearm(earlier);
	}

	if (is_setup(check, &history, granule, age))
		check->entry.flags |= LG_ENTRY_SETUP;
	lg_shadow_remember(&history, &check->entry);
	check->entry.flags &= ~LG_ENTRY_SETUP;
	lg_shadow_close(&history);
}

static void check_range(struct check *check, unsigned long address, unsigned long size)
{
	unsigned long end = address + min_t(unsigned long, size, MAX_SEARCHED_BYTES);
	unsigned long granule = round_down(address, LG_GRANULE);

	for (; granule < end; granule += LG_GRANULE) {
		unsigned int first = max(address, granule) - granule;
		unsigned int last = min(end, granule + LG_GRANULE) - granule - 1;

		if (granule >= address + ALWAYS_RECORDED_BYTES &&
		    !lg_lifetime_is_touched(&lg_lifetimes, granule))
			continue;
		check->entry.bytes = GENMASK(last, first);
		check_granule(check, granule);
	}
}

static void note_spread(struct lockgap_site *site, unsigned long address)
{
	u32 spread = READ_ONCE(site->spread);
	u32 wider = spread | BIT(lg_hash(address, 5));

	if (wider == spread)
		return;
	WRITE_ONCE(site->spread, wider);
	if (hweight32(wider) == SPREAD_BITS)
		lg_record(LOCKGAP_RECORD_SPREAD, lockgap_key_of(site->id, 0, 0, 0));
}

static bool classify(struct check *check)
{
	struct lg_context *context = check->context;
	u32 flags = context->level | (context->declared ? LOCKGAP_CLASS_DECLARED : 0) |
		    (context->after_rmb ? LOCKGAP_CLASS_AFTER_RMB : 0);

	check->path = lg_current_path(context);
	if (!check->path || !lg_locks_describe(context))
		return false;
	check->entry.class_id = lg_record(LOCKGAP_RECORD_CLASS,
					  lockgap_key_of(check->site->id, check->path,
							 context->lockset, flags));
	return check->entry.class_id;
}

void __lockgap_access(struct lockgap_context *hot, struct lockgap_site *site,
		      unsigned long address, unsigned long size)
{
	struct lg_context *context = lg_context_of(hot);
	struct check check = { .context = context, .site = site };

	if (!site->lead)
		lg_spend_budget(site);
	if (!lg_context_is_whole(context))
		return;
	hot->budget -= !!hot->budget;
	/* Not kernel memory, or an end that wraps around. */
	if ((long)address >= 0 || address >= -2UL * MAX_SEARCHED_BYTES || !size)
		return;
	if (!(site->flags & LOCKGAP_SITE_LOCAL) && is_on_own_stack(context, address))
		return;
	if (!classify(&check))
		return;

	lg_count(LG_ACCESSES_CHECKED);
	note_spread(site, address);
	check.is_own_new_object = is_recent_object(context, address);
	check.is_rare = lg_site_is_cold(site - site->lead);
	check.entry.flags = site->flags & LOCKGAP_SITE_WRITE ? LG_ENTRY_WRITE : 0;
	check.entry.level = context->level;
	check.entry.excludes = excluded_levels(context);
	memcpy(check.entry.held, context->instances, sizeof(check.entry.held));

	lg_flags_catch_up(context);

	/* Keeps other modules' sites alive, and the shadow open only briefly. */
	check.entry.cpu = get_cpu();
	context->epoch = lg_clock_epoch(&lg_timeline, context->thread, context->epoch);
	check.entry.epoch = context->epoch;
	check_range(&check, address, size);
	put_cpu();

	if (unlikely(READ_ONCE(lg_confirming)))
		lg_confirm(context, site, &check.entry, address, size);
	else if (unlikely(check.awaited_path))
		lg_delay(context, check.is_rare, check.path, check.awaited_path);
}
EXPORT_SYMBOL(__lockgap_access);

void __lockgap_new(struct lockgap_context *hot, unsigned long address, unsigned long size)
{
	struct lg_context *context = lg_context_of(hot);
	struct lg_range *range;

	/* NULL, ZERO_SIZE_PTR or an error pointer. */
	if ((long)address >= 0 || IS_ERR_VALUE(address))
		return;
	lg_lifetime_begin(&lg_lifetimes, address, size);
	range = &context->recent[context->next_recent++ % LG_RECENT_OBJECTS];
	range->start = address;
	range->size = size;
}
EXPORT_SYMBOL(__lockgap_new);
