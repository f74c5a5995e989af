// SPDX-License-Identifier: MIT OR GPL-2.0
#include <linux/irqflags.h>
#include <linux/jiffies.h>
#include <linux/rcupdate.h>

#include "../common/arena.h"
#include "../common/counters.h"
#include "../common/records.h"
#include "../tables/intern.h"
#include "pace.h"
#include "sampling.h"
#include "trials.h"

#define PAUSE (HZ / 50)
/* The shortest stall is the longest halved so often. Absences double it, though not all the way. */
#define HALVINGS 6
#define MAX_DOUBLINGS 4
/* So many of the awaited access's pauses make it all but sure to come. */
#define PAUSES_TO_WAIT 3
/* A stall of the longest over this is cheap. */
#define SHORT_STALL 4
#define LONGEST_WALK 128
/* Sets the key of a site's list apart from those of classes. */
#define OF_SITE BIT(LOCKGAP_FIELD_BITS)

/* After so many stalls a side is given up. Fewer may be on objects that the other never touched. */
static const struct {
	u8 stalls, blind_stalls;
} limits[] = {
	[LG_CANDIDATE] = { 32, 6 },
	[LG_PLANNED] = { 32, 32 },
	[LG_ORDERED] = { 6, 1 },
};

static struct lg_intern trials __read_mostly;
/* Two for each trial, by its id. */
static struct lg_side *sides __read_mostly;
/* The sides that stall at one class or site form a list. */
static struct lg_intern lists __read_mostly;
static u16 *first_sides __read_mostly;
static atomic_t ordered_count;

#define for_each_side(side, list)							\
	for (u16 index = (list) ? smp_load_acquire(list) : 0; /* see add_side() */	\
	     index && ((side) = &sides[index - 1]); index = (side)->next)

int lg_trials_init(void)
{
	size_t each = 2 * sizeof(*sides) + sizeof(u64) + 2 * (sizeof(u64) + sizeof(u16));
	void *block = lg_arena_array(LG_SHARE_TRIALS, each, 14, &trials.bits);

	if (!block)
		return -ENOMEM;
	lists.bits = trials.bits + 1;
	trials.keys = block;
	lists.keys = trials.keys + (1U << trials.bits);
	sides = (struct lg_side *)(lists.keys + (1U << lists.bits));
	first_sides = (u16 *)(sides + (2U << trials.bits));
	return 0;
}

static u64 class_of(u32 class_id)
{
	return lg_record_key(LOCKGAP_RECORD_CLASS, class_id);
}

static u32 site_of(u32 class_id)
{
	return lockgap_field_of(class_of(class_id), 0);
}

static u32 entry_of(u32 class_id)
{
	u64 path = lg_record_key(LOCKGAP_RECORD_PATH, lockgap_field_of(class_of(class_id), 1));

	while (lockgap_field_of(path, 0))
		path = lg_record_key(LOCKGAP_RECORD_PATH, lockgap_field_of(path, 0));
	return lockgap_field_of(path, 1);
}

/* Whether a race between them would be in the default view. */
static bool would_show(u32 class_id, u32 other_class)
{
	u64 either = class_of(class_id) | class_of(other_class);
	const struct lockgap_site *a = lg_site(site_of(class_id));
	const struct lockgap_site *b = lg_site(site_of(other_class));

	if (!a || !b)
		return false;
	if ((a->flags | b->flags) & LOCKGAP_SITE_FREES)
		return true;
	return lockgap_field_of(either, 2) &&
	       !(lockgap_field_of(either, 3) & LOCKGAP_CLASS_DECLARED) &&
	       !((a->flags | b->flags) & LOCKGAP_SITE_TOLERATED) &&
	       !(a->flags & b->flags & LOCKGAP_SITE_MARKED);
}

static u64 trial_key(enum lg_trial_kind kind, u32 a, u32 b)
{
	return lockgap_key_of(min(a, b), max(a, b), kind, 0);
}

static const u16 *list_of(u32 key)
{
	u32 id = lg_intern_find(&lists, key);

	return id ? &first_sides[id - 1] : NULL;
}

/* @stalled and @awaited are classes for a candidate, and else sites. */
static bool add_side(struct lg_side *side, enum lg_trial_kind kind, u32 stalled, u32 awaited)
{
	bool added;
	u32 list = lg_intern(&lists, kind == LG_CANDIDATE ? stalled : stalled | OF_SITE, &added);

	if (!list)
		return false;
	*side = (struct lg_side){ .kind = kind, .awaited_site = awaited, .not_before = jiffies };
	if (kind == LG_CANDIDATE) {
		side->awaited_class = awaited;
		side->awaited_site = site_of(awaited);
		side->awaited_entry = entry_of(awaited);
	}
	/* Hooks walk the list while it grows, so the side is whole before cmpxchg() links it. */
	do {
		side->next = READ_ONCE(first_sides[list - 1]);
	} while (cmpxchg(&first_sides[list - 1], side->next, side - sides + 1) != side->next);
	return true;
}

static bool add_trial(enum lg_trial_kind kind, u32 a, u32 b)
{
	bool added;
	u32 id = lg_intern(&trials, trial_key(kind, a, b), &added);

	if (!added)
		return id;
	if (kind == LG_ORDERED)
		atomic_inc(&ordered_count);
	return add_side(&sides[2 * (id - 1)], kind, a, b) &&
	       (a == b || add_side(&sides[2 * (id - 1) + 1], kind, b, a));
}

int lg_trials_plan(u32 site, u32 other_site)
{
	if (!site || !other_site || (site | other_site) > LOCKGAP_FIELD_MASK)
		return -EINVAL;
	return add_trial(LG_PLANNED, site, other_site) ? 0 : -ENOSPC;
}

void lg_trials_add(enum lg_trial_kind kind, u32 class_id, u32 other_class)
{
	u32 site = site_of(class_id), other_site = site_of(other_class);

	if (!would_show(class_id, other_class) ||
	    lg_intern_find(&trials, trial_key(LG_WITNESSED, site, other_site)))
		return;
	if (kind == LG_CANDIDATE) {
		if (!add_trial(kind, class_id, other_class))
			lg_count(LG_UNTRIED_CANDIDATES);
	} else if (atomic_read(&ordered_count) < (1U << trials.bits) / 4) {
		/* Most of the table is kept for candidates. */
		add_trial(kind, site, other_site);
	}
}

void lg_trials_note_witness(u32 class_id, u32 other_class)
{
	bool added;

	/* A hidden race between two sites says nothing of the other classes at those sites. */
	if (would_show(class_id, other_class) ||
	    lg_intern_find(&trials, trial_key(LG_PLANNED, site_of(class_id), site_of(other_class))))
		lg_intern(&trials, trial_key(LG_WITNESSED, site_of(class_id), site_of(other_class)),
			  &added);
}

static bool has_met(const struct lg_arrival *arrival, u32 site)
{
	unsigned int i;

	for (i = 0; i < arrival->met_count; i++) {
		if (arrival->met[i] == site)
			return true;
	}
	return false;
}

bool lg_trials_is_witnessed(struct lg_side *side, const struct lg_arrival *arrival)
{
	if (!READ_ONCE(side->is_witnessed) &&
	    lg_intern_find(&trials, trial_key(LG_WITNESSED, arrival->site->id, side->awaited_site)))
		WRITE_ONCE(side->is_witnessed, true);
	return READ_ONCE(side->is_witnessed);
}

/* A busy site that walks over memory may be on its way to bytes that the other does touch. */
static bool is_on_likely_bytes(struct lg_side *side, const struct lg_arrival *arrival)
{
	u8 blind = has_met(arrival, side->awaited_site) ? 0 :
		   min(READ_ONCE(side->blind_arrivals) + 1, LONGEST_WALK);

	WRITE_ONCE(side->blind_arrivals, blind);
	return !blind || (READ_ONCE(side->blind_stalls) < limits[side->kind].blind_stalls &&
			  (blind == LONGEST_WALK || hweight32(READ_ONCE(arrival->site->spread)) == 1 ||
			   arrival->is_rare));
}

/*
 * With interrupts off, a stall lets a timer or a handler pile up behind the locks that are held,
 * which makes a driver's rare deadlock likely. A pair that is probably ordered is not worth that.
 */
static bool is_worth_risk(const struct lg_side *side)
{
	return side->kind != LG_ORDERED || !irqs_disabled();
}

static bool is_due(struct lg_side *side, const struct lg_arrival *arrival)
{
	return READ_ONCE(side->stalls) < limits[side->kind].stalls && is_worth_risk(side) &&
	       READ_ONCE(side->chances) < LOCKGAP_CHANCES_TO_REFUTE &&
	       !lg_trials_is_witnessed(side, arrival) && is_on_likely_bytes(side, arrival) &&
	       (s32)((u32)jiffies - READ_ONCE(side->not_before)) >= 0;
}

struct wish {
	enum lg_urgency urgency;
	u64 length_ns;
};

/*
 * Waiting costs the pause between two runs of the awaited access. So the rarer of two is the one
 * to stall, and for long enough that the other comes round.
 */
static struct wish wish_of(const struct lg_side *side, const struct lg_arrival *stalled,
			   const struct lockgap_site *awaited, u64 reach_ns)
{
	u64 lag_ns = (u64)READ_ONCE(side->lag_us) * NSEC_PER_USEC;
	/* An access that the stall held back comes at once afterwards. Its pauses are our own doing. */
	u64 own = lg_pace_interval_ns(stalled->site);
	u64 other = lag_ns ?: lg_pace_interval_ns(awaited);
	bool is_rare = stalled->is_rare || own > reach_ns;
	unsigned int doublings = is_rare && !lag_ns ? MAX_DOUBLINGS : READ_ONCE(side->doublings);
	u64 least_ns = reach_ns >> (HALVINGS - doublings);
	struct wish wish = { LG_LONG_SHOT, clamp(PAUSES_TO_WAIT * other, least_ns, reach_ns) };

	if (side->kind == LG_ORDERED)
		return (struct wish){ is_rare && other < least_ns ? LG_BUSY_PAIR : LG_LONG_SHOT,
				      least_ns / 2 };
	if (other > PAUSES_TO_WAIT * reach_ns)
		return wish;
	/* A few short stalls may refute it, so it does not wait behind the long ones. */
	if ((lag_ns || READ_ONCE(side->chances)) && !lg_site_is_cold(awaited))
		wish = (struct wish){ LG_RARE_ACCESS, min(wish.length_ns, reach_ns / SHORT_STALL) };
	else if (is_rare && (own >= other || !READ_ONCE(side->stalls)))
		wish.urgency = LG_RARE_ACCESS;
	else if (other <= 2 * own + least_ns && (is_rare || doublings < MAX_DOUBLINGS))
		wish.urgency = LG_BUSY_PAIR;
	return wish;
}

/* The most urgent of the sides that want a stall now decide on it. The rest come along. */
static void gather(const u16 *list, const struct lg_arrival *arrival, u64 reach_ns,
		   struct lg_awaited *awaited)
{
	struct lg_side *side;

	for_each_side(side, list) {
		const struct lockgap_site *site = lg_site(side->awaited_site);
		struct wish wish;

		if (awaited->count == LG_MAX_AWAITED)
			break;
		if (!site || !is_due(side, arrival))
			continue;
		wish = wish_of(side, arrival, site, reach_ns);
		awaited->sides[awaited->count++] = side;
		if (wish.urgency < awaited->urgency ||
		    (wish.urgency == awaited->urgency && wish.length_ns > awaited->length_ns)) {
			awaited->urgency = wish.urgency;
			awaited->length_ns = wish.length_ns;
		}
	}
}

bool lg_trials_choose(const struct lg_context *context, const struct lg_arrival *arrival,
		      struct lg_awaited *awaited)
{
	const u16 *of_class = list_of(arrival->class_id);
	const u16 *of_site = list_of(arrival->site->id | OF_SITE);
	u64 reach_ns;

	if (likely(!of_class && !of_site))
		return false;
	reach_ns = lg_stall_reach_ns(context);
	awaited->count = 0;
	awaited->urgency = LG_URGENCIES;
	rcu_read_lock();
	gather(of_class, arrival, reach_ns, awaited);
	gather(of_site, arrival, reach_ns, awaited);
	rcu_read_unlock();
	return awaited->count && (int)awaited->urgency <= lg_stall_allowance(context);
}

void lg_trials_note_lag(struct lg_side *side, u64 lag_ns)
{
	WRITE_ONCE(side->lag_us, lag_ns / NSEC_PER_USEC + 1);
}

void lg_trials_note_absence(struct lg_side *side)
{
	WRITE_ONCE(side->lag_us, 0);
	WRITE_ONCE(side->doublings, min(READ_ONCE(side->doublings) + 1, MAX_DOUBLINGS));
}

/* Two contexts may lose each other's update. That costs one stall more. */
void lg_trials_note_stall(struct lg_side *side, const struct lg_arrival *arrival, u64 length_ns)
{
	unsigned long pause = max_t(unsigned long, nsecs_to_jiffies(length_ns / 2), PAUSE);
	u8 stalls = READ_ONCE(side->stalls) + 1;

	WRITE_ONCE(side->stalls, stalls);
	if (!has_met(arrival, side->awaited_site))
		WRITE_ONCE(side->blind_stalls, READ_ONCE(side->blind_stalls) + 1);
	/* A side that keeps waiting in vain pauses longer, and leaves the time to others. */
	WRITE_ONCE(side->not_before, jiffies + pause * (stalls - READ_ONCE(side->chances)));
	if (side->kind == LG_CANDIDATE)
		lg_record(LOCKGAP_RECORD_TRIAL,
			  lockgap_key_of(arrival->class_id, side->awaited_class, 0, 0));
}
