// SPDX-License-Identifier: MIT OR GPL-2.0
#include <linux/ktime.h>
#include <linux/rcupdate.h>

#include "../common/records.h"
#include "../common/ticker.h"
#include "locks.h"
#include "overlap.h"
#include "sampling.h"
#include "watch.h"

#define MAX_WATCHES 32

/* A watch goes through these in turn, and its state counts on from one use to the next. */
enum phase { CHANGING, STALLED, AFTERWARDS, PHASES };

struct watch {
	u32 state;
	const struct lg_context *context;
	struct lg_range bytes;
	struct lg_shadow_entry entry;
	bool slept;
	u64 released, until;
	struct lg_awaited awaited;
	/* One bit for each awaited side. */
	unsigned long was_free, has_come;
};

unsigned long lg_watches_in_use;
atomic_t lg_newest_stall;

static struct watch watches[MAX_WATCHES];

static enum phase phase_of(u32 state)
{
	return state % PHASES;
}

static u32 state_after(u32 state)
{
	return (state + 1) % (PHASES << 24);
}

static void advance(struct watch *watch)
{
	/* What the next phase needs is in place before others see it begin. */
	smp_store_release(&watch->state, state_after(watch->state));
}

static void for_awaited_sites(const struct watch *watch, void (*change)(struct lockgap_site *site))
{
	unsigned int i;

	rcu_read_lock();
	for (i = 0; i < min_t(u32, READ_ONCE(watch->awaited.count), LG_MAX_AWAITED); i++) {
		const struct lg_side *side = READ_ONCE(watch->awaited.sides[i]);
		struct lockgap_site *site = side ? lg_site(side->awaited_site) : NULL;

		if (site)
			change(site);
	}
	rcu_read_unlock();
}

static void pin_again(const struct watch *watch)
{
	u32 state = READ_ONCE(watch->state);

	if (phase_of(state) != STALLED)
		return;
	for_awaited_sites(watch, lg_pin);
	/* If it has ended meanwhile, nobody else would unpin them. */
	smp_mb();
	if (READ_ONCE(watch->state) != state)
		for_awaited_sites(watch, lg_unpin);
}

static void end_watch(struct watch *watch)
{
	unsigned long others;
	unsigned int i;

	for (i = 0; i < watch->awaited.count; i++) {
		if (!test_bit(i, &watch->has_come))
			lg_trials_note_absence(watch->awaited.sides[i]);
	}
	for_awaited_sites(watch, lg_unpin);
	clear_bit_unlock(watch - watches, &lg_watches_in_use);

	others = READ_ONCE(lg_watches_in_use);
	for_each_set_bit(i, &others, MAX_WATCHES)
		pin_again(&watches[i]);
}

/* Until then the awaited sites are checked in full, so whoever sees that it is over ends it. */
static void end_if_over(struct watch *watch)
{
	/* Pairs with the release in advance(). */
	u32 state = smp_load_acquire(&watch->state);

	if (phase_of(state) == AFTERWARDS && ktime_get_mono_fast_ns() > READ_ONCE(watch->until) &&
	    cmpxchg(&watch->state, state, state_after(state)) == state)
		end_watch(watch);
}

bool lg_watch_tick(void)
{
	unsigned long in_use = READ_ONCE(lg_watches_in_use);
	unsigned int i;

	for_each_set_bit(i, &in_use, MAX_WATCHES)
		end_if_over(&watches[i]);
	return READ_ONCE(lg_watches_in_use);
}

static void note_witness(const struct watch *seen, const struct lg_shadow_entry *entry)
{
	/* Which bytes is known already, and a lock that a rule promises is believed even so. */
	if (!((seen->entry.flags | entry->flags) & LG_ENTRY_WRITE) ||
	    lg_locksets_exclude(&lg_long_locksets, &seen->entry.locks, &entry->locks))
		return;
	lg_record(LOCKGAP_RECORD_CANDIDATE,
		  lockgap_key_of(seen->entry.class_id, entry->class_id,
				 LOCKGAP_CANDIDATE_WITNESSED, 0));
	lg_trials_note_witness(seen->entry.class_id, entry->class_id);
}

/* On the CPU that the stall spun on, only what could cut into it was free to come. */
static bool had_its_cpu(const struct watch *seen, const struct lg_shadow_entry *entry)
{
	if (seen->slept || seen->entry.cpu != entry->cpu)
		return true;
	/* A threaded softirq cuts in only if its task has the higher priority. */
	if (IS_ENABLED(CONFIG_PREEMPT_RT) && entry->level == LOCKGAP_SOFTIRQ)
		return false;
	return entry->level > seen->entry.level && entry->level >= seen->entry.excludes;
}

/* One that comes seldom may be kept away by no more than the clock. */
static bool comes_often(const struct lg_side *side)
{
	const struct lockgap_site *site = lg_site(side->awaited_site);

	return site && !lg_site_is_cold(site);
}

static void note_latecomer(struct watch *watch, const struct watch *seen,
			   const struct lg_shadow_entry *entry)
{
	u64 now = max(ktime_get_mono_fast_ns(), seen->released);
	unsigned int i;

	if (now > seen->until)
		return;
	for (i = 0; i < seen->awaited.count; i++) {
		struct lg_side *side = seen->awaited.sides[i];
		u8 chances = READ_ONCE(side->chances) + 1;

		if (side->awaited_class != entry->class_id || test_and_set_bit(i, &watch->has_come))
			continue;
		lg_trials_note_lag(side, now - seen->released);
		if (!test_bit(i, &seen->was_free) || !had_its_cpu(seen, entry) || !comes_often(side) ||
		    chances > LOCKGAP_CHANCES_TO_REFUTE)
			continue;
		WRITE_ONCE(side->chances, chances);
		lg_record(LOCKGAP_RECORD_TRIAL,
			  lockgap_key_of(seen->entry.class_id, entry->class_id, chances, 0));
	}
}

static bool overlaps(struct lg_range a, struct lg_range b)
{
	return a.start < b.start + b.size && b.start < a.start + a.size;
}

static noinline void compare(struct watch *watch, const struct lg_context *context,
			     const struct lg_shadow_entry *entry, struct lg_range bytes)
{
	/* Pairs with the release in advance(). */
	u32 state = smp_load_acquire(&watch->state);
	/* Its next user may be writing it. */
	struct watch seen = data_race(*watch);

	/* The copy is good only if the same phase is still going on. */
	smp_rmb();
	if (READ_ONCE(watch->state) != state || seen.context == context ||
	    !overlaps(seen.bytes, bytes))
		return;
	if (phase_of(state) == STALLED)
		note_witness(&seen, entry);
	else if (phase_of(state) == AFTERWARDS)
		note_latecomer(watch, &seen, entry);
}

static bool is_inside(u32 function_id, const struct lg_context *except)
{
	const struct lg_context *other;
	unsigned int cursor = 0;

	while ((other = lg_next_context(&cursor))) {
		if (other != except && READ_ONCE(other->hot.depth) &&
		    READ_ONCE(other->frames[0].function_id) == function_id)
			return true;
	}
	return false;
}

/* A consumer that the stall starves of work is not even called, and so has had no chance. */
static void note_who_was_free(struct watch *watch, u32 stall)
{
	unsigned int i;

	rcu_read_lock();
	for (i = 0; i < watch->awaited.count; i++) {
		u32 id = watch->awaited.sides[i]->awaited_entry;
		const struct lockgap_site *entry = id ? lg_site(id) : NULL;

		if (entry && ((s32)(READ_ONCE(entry->entered) - stall) >= 0 ||
			      is_inside(id, watch->context)))
			__set_bit(i, &watch->was_free);
	}
	rcu_read_unlock();
}

struct waiting {
	struct watch *watch;
	const struct lg_arrival *arrival;
};

/* Pins again, since sampling and other watches may undo that. */
static bool is_settled(void *data)
{
	const struct waiting *waiting = data;
	const struct lg_awaited *awaited = &waiting->watch->awaited;
	unsigned int i;

	for_awaited_sites(waiting->watch, lg_pin);
	for (i = 0; i < awaited->count; i++) {
		if (!lg_trials_is_witnessed(awaited->sides[i], waiting->arrival))
			return false;
	}
	return true;
}

static struct watch *claim_watch(void)
{
	unsigned int i = ffz(READ_ONCE(lg_watches_in_use));

	return i < MAX_WATCHES && !test_and_set_bit_lock(i, &lg_watches_in_use) ? &watches[i] : NULL;
}

static noinline void stall_and_watch(struct lg_context *context, const struct lg_arrival *arrival,
				     const struct lg_shadow_entry *entry, struct lg_range bytes,
				     const struct lg_awaited *awaited)
{
	struct waiting waiting = { NULL, arrival };
	struct lg_stall stall;
	struct watch *watch;
	unsigned int i;
	u32 number;

	if (!lg_stall_begin(&stall, context, awaited->urgency))
		return;
	watch = claim_watch();
	if (!watch) {
		lg_stall_cancel(&stall);
		return;
	}
	waiting.watch = watch;
	watch->context = context;
	watch->bytes = bytes;
	watch->entry = *entry;
	watch->slept = stall.sleeps;
	watch->awaited = *awaited;
	watch->was_free = 0;
	watch->has_come = 0;
	for (i = 0; i < awaited->count; i++)
		lg_trials_note_stall(awaited->sides[i], arrival, awaited->length_ns);
	number = atomic_inc_return(&lg_newest_stall);
	advance(watch);

	lg_note_all_overlaps(context);
	lg_stall_until(&stall, awaited->length_ns, is_settled, &waiting);

	note_who_was_free(watch, number);
	watch->released = ktime_get_mono_fast_ns();
	watch->until = watch->released + stall.spent;
	advance(watch);
	/* Whoever comes after this context has moved on must not find it stalled. */
	smp_mb();
	lg_tick_soon();
}

void lg_watch_access(struct lg_context *context, const struct lg_arrival *arrival,
		     const struct lg_shadow_entry *entry, struct lg_range bytes)
{
	unsigned long in_use = READ_ONCE(lg_watches_in_use);
	bool meets_a_stall = false;
	struct lg_awaited awaited;
	unsigned int i;

	preempt_disable();
	for_each_set_bit(i, &in_use, MAX_WATCHES) {
		if (!arrival->is_rare)
			end_if_over(&watches[i]);
		/* Only a hint: compare() checks its own copy. */
		if (!overlaps(data_race(watches[i].bytes), bytes))
			continue;
		compare(&watches[i], context, entry, bytes);
		meets_a_stall |= phase_of(READ_ONCE(watches[i].state)) == STALLED;
	}
	preempt_enable();
	/* Two stalls on one object would keep the awaited accesses from both. */
	if (!meets_a_stall && lg_trials_choose(context, arrival, &awaited))
		stall_and_watch(context, arrival, entry, bytes, &awaited);
}
