// SPDX-License-Identifier: MIT OR GPL-2.0
/* The hooks that check an access against those that came before it, and announce new objects. */
#include <linux/export.h>
#include <linux/irqflags.h>
#include <linux/jiffies.h>
#include <linux/sched/task_stack.h>

#include "../common/counters.h"
#include "../common/records.h"
#include "feedback.h"
#include "locks.h"
#include "memory.h"
#include "observed.h"
#include "order.h"
#include "overlap.h"
#include "pace.h"
#include "sampling.h"
#include "watch.h"

/* Of a long copy, only the start is recorded, and the granules that somebody else touched. */
#define ALWAYS_RECORDED_BYTES 256
#define MAX_SEARCHED_BYTES 16384
/* Bits in a site's Bloom filter from which on it counts as walking over a ring or a pool. */
#define SPREAD_BITS 4

struct check {
	struct lg_context *context;
	struct lockgap_site *site;
	struct lg_shadow_entry entry;
	struct lg_arrival arrival;
	bool is_own_new_object;
	unsigned long granule;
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
	if (lg_excludes_softirqs())
		return LOCKGAP_SOFTIRQ + 1;
	return preemptible() ? 0 : LOCKGAP_TASK + 1;
}

static u32 candidate_flags(const struct lg_shadow_entry *earlier,
			   const struct lg_shadow_entry *later)
{
	if (earlier->cpu != later->cpu || earlier->excludes <= later->level ||
	    later->excludes <= earlier->level)
		return 0;
	if (!IS_ENABLED(CONFIG_PREEMPT_COUNT) &&
	    min_t(u8, earlier->excludes, later->excludes) == LOCKGAP_TASK + 1)
		return LOCKGAP_CANDIDATE_ON_ONE_CPU | LOCKGAP_CANDIDATE_MAY_MIGRATE;
	return LOCKGAP_CANDIDATE_ON_ONE_CPU | (later->cpu & 1 ? LOCKGAP_CANDIDATE_ON_ODD_CPU : 0);
}

static u32 site_id_of(const struct lg_shadow_entry *entry)
{
	return lockgap_field_of(lg_record_key(LOCKGAP_RECORD_CLASS, entry->class_id), 0);
}

/* A hot site may back off for longer than this object lives, so a rare access renews its budget. */
static void rearm(const struct lg_shadow_entry *earlier, unsigned long granule)
{
	struct lockgap_site *site = lg_site(site_id_of(earlier));

	if (site)
		lg_arm(site, granule + __ffs(earlier->bytes));
}

static noinline void feed_class(const struct check *check)
{
	const struct lg_context *context = check->context;

	lg_feedback_note_thread(check->entry.class_id, lg_slot_of(check->entry.epoch));
	lg_feedback_note(LOCKGAP_FED_CLASS, check->site->id, context->frames[0].function_id,
			 context->held_count ? context->held[context->held_count - 1].site_id : 0);
}

/* What an earlier input has left in the shadow is no merit of this one. */
static noinline void feed_pair(const struct check *check, const struct lg_shadow_entry *earlier,
			       enum lg_exclusion exclusion)
{
	u64 class = lg_record_key(LOCKGAP_RECORD_CLASS, earlier->class_id);
	u32 site = lockgap_field_of(class, 0);

	if (!lg_slot_of(earlier->epoch ^ check->entry.epoch) ||
	    !lg_feedback_has_thread(earlier->class_id, lg_slot_of(earlier->epoch)))
		return;
	lg_feedback_note(LOCKGAP_FED_PAIR, site, check->site->id, 0);
	if (!exclusion && !lg_clock_knows(&lg_timeline, check->context->thread, earlier->epoch))
		lg_feedback_note(LOCKGAP_FED_CANDIDATE, site, check->site->id,
				 lockgap_field_of(class, 2) || check->context->lockset);
}

/* @earlier touched the same bytes, and one of the two writes. */
static void check_pair(struct check *check, const struct lg_shadow_entry *earlier)
{
	enum lg_exclusion exclusion = lg_locksets_exclude(&lg_long_locksets, &earlier->locks,
							  &check->entry.locks);
	struct lg_arrival *arrival = &check->arrival;

	if (unlikely(lg_gives_feedback))
		feed_pair(check, earlier, exclusion);
	if (unlikely(exclusion == LG_EXCLUSION_UNKNOWN))
		lg_meet_limit(LG_EVICTED_LOCKSETS, lg_function_of(check->context));
	if (exclusion >= LG_EXCLUDED)
		return;

	if (!lg_clock_knows(&lg_timeline, check->context->thread, earlier->epoch)) {
		lg_record(LOCKGAP_RECORD_CANDIDATE,
			  lockgap_key_of(earlier->class_id, check->entry.class_id,
					 candidate_flags(earlier, &check->entry) |
					 (exclusion ? LOCKGAP_CANDIDATE_INCIDENTAL : 0), 0));
		if (!exclusion)
			lg_trials_add(LG_CANDIDATE, earlier->class_id, check->entry.class_id);
	} else if (!exclusion && lg_slot_of(earlier->epoch ^ check->entry.epoch)) {
		lg_trials_add(LG_ORDERED, earlier->class_id, check->entry.class_id);
		if (arrival->is_rare)
			rearm(earlier, check->granule);
	}
	if (!exclusion && arrival->met_count < ARRAY_SIZE(arrival->met))
		arrival->met[arrival->met_count++] = site_id_of(earlier);
}

/*
 * Handing over a lock orders nothing, except an object's first publication. So
 * what its maker does to an object before anybody else has touched it is set-up.
 */
static bool is_setup(const struct check *check, const struct lg_history *history, enum lg_age age)
{
	unsigned int i;

	if (check->site->flags & (LOCKGAP_SITE_PUBLISHED | LOCKGAP_SITE_LOCAL))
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
	u32 function_id = lg_function_of(check->context);
	struct lg_history history;
	enum lg_age age;
	unsigned int i;

	if (!lg_open_history(granule, &history, &age, function_id))
		return;
	check->granule = granule;

	for (i = 0; i < *history.count; i++) {
		const struct lg_shadow_entry *earlier = &history.entries[i];

		if (!(earlier->flags & LG_ENTRY_SETUP) && lg_entries_conflict(earlier, &check->entry))
			check_pair(check, earlier);
	}

	if (is_setup(check, &history, age) && !lg_is_global(granule))
		check->entry.flags |= LG_ENTRY_SETUP;
	if (!lg_shadow_remember(&history, &check->entry))
		lg_meet_limit(LG_EVICTED_ACCESSES, function_id);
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
	if (hweight32(wider) != SPREAD_BITS)
		return;
	lg_record(LOCKGAP_RECORD_SPREAD, lockgap_key_of(site->id, 0, 0, 0));
	if (!(site->flags & LOCKGAP_SITE_LOCAL))
		lg_note_many_addresses(site);
}

static bool classify(struct check *check)
{
	struct lg_context *context = check->context;
	u32 flags = context->level | (context->declared ? LOCKGAP_CLASS_DECLARED : 0) |
		    (context->after_rmb ? LOCKGAP_CLASS_AFTER_RMB : 0);
	u32 path = lg_current_path(context);
	u32 id;

	if (!path || !lg_locks_describe(context))
		return false;
	id = lg_record(LOCKGAP_RECORD_CLASS,
		       lockgap_key_of(check->site->id, path, context->lockset, flags));
	if (id && lg_observing)
		lg_record(LOCKGAP_RECORD_OBSERVATION, lockgap_key_of(id, context->observed, 0, 0));
	check->entry.class_id = id;
	check->arrival.class_id = id;
	return id;
}

static noinline void check_access(struct lg_context *context, struct lockgap_site *site,
				  unsigned long address, unsigned long size)
{
	struct check check = { .context = context, .site = site, .arrival.site = site };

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
	check.arrival.is_rare = context->verdict == LG_RARE;
	check.entry.flags = site->flags & LOCKGAP_SITE_WRITE ? LG_ENTRY_WRITE : 0;
	check.entry.level = context->level;
	check.entry.excludes = excluded_levels(context);
	check.entry.locks = context->instances;

	lg_flags_catch_up(context);

	/* Keeps other modules' sites alive, and the shadow open only briefly. */
	check.entry.cpu = get_cpu();
	if (lg_clock_claim_slot(&lg_timeline, context->thread, jiffies))
		lg_meet_limit(LG_REUSED_SLOTS, lg_function_of(context));
	context->epoch = lg_clock_epoch(&lg_timeline, context->thread, context->epoch);
	check.entry.epoch = context->epoch;
	if (unlikely(lg_gives_feedback))
		feed_class(&check);
	check_range(&check, address, size);
	put_cpu();

	lg_watch_access(context, &check.arrival, &check.entry,
			(struct lg_range){ address, min_t(unsigned long, size, MAX_SEARCHED_BYTES) });
}

void __lockgap_access(struct lockgap_context *hot, struct lockgap_site *site,
		      unsigned long address, unsigned long size)
{
	struct lg_context *context = lg_context_of(hot);

	if (!site->lead) {
		context->verdict = lg_sample_by_time(site, lg_signature_of(context));
		if (context->verdict != LG_BY_ADDRESS)
			lg_pace_note(site);
		else if (context->hot.budget)
			context->verdict = LG_HOT;
	}
	if (context->verdict == LG_BY_ADDRESS && !lg_sample_by_address(site, address))
		return;
	if (context->hot.budget)
		lg_set_budget(context, context->hot.budget - 1);
	if (lg_context_is_whole(context))
		check_access(context, site, address, size);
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
