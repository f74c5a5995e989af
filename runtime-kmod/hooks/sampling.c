// SPDX-License-Identifier: MIT OR GPL-2.0
#define pr_fmt(fmt) "lockgap: " fmt

#include <linux/bitmap.h>
#include <linux/module.h>
#include <linux/rcupdate.h>

#include "../common/arena.h"
#include "../common/records.h"
#include "../common/ticker.h"
#include "../tables/intern.h"
#include "../tables/window.h"
#include "pace.h"
#include "sampling.h"

#define TICKS_PER_SECOND (MSEC_PER_SEC / LG_TICK_MS)
#define COLD_BUDGET 32
#define HOT_BUDGET 8
#define ARMED_BUDGET 4
/* A budget that is never spent. */
#define PINNED U8_MAX
/* A site turns hot at 16 runs a second, and cold again at 10. */
#define COLD_TICKS (COLD_BUDGET * TICKS_PER_SECOND / 16)
#define HOT_TICKS (HOT_BUDGET * TICKS_PER_SECOND / 10)
#define MIN_BACKOFF_MS (2U * LG_TICK_MS)
#define MAX_BACKOFF_MS 60000U
/* For so long windows keep their origin: at least, and while some site has not come back. */
#define SHORTEST_ROUND (4 * TICKS_PER_SECOND)
#define LONGEST_ROUND (64 * TICKS_PER_SECOND)

static bool sampling = true;
module_param(sampling, bool, 0444);
MODULE_PARM_DESC(sampling, "Check hot accesses only now and then; 0 checks every one");

static unsigned int backoff_ms = 2560;
module_param(backoff_ms, uint, 0444);
MODULE_PARM_DESC(backoff_ms, "The longest pause between two bursts of checks at a hot site (40 to 60000)");

/* CPUs share it without a lock. A lost update costs a check more or less. */
struct sampler {
	u64 hot, closed;	/* signatures */
	struct lg_window window;
	u32 aim;		/* the hash of the address that it is armed for */
	u16 refilled, cold_since;	/* ticks */
	u16 round;
	u8 budget, cold_budget;
	u8 armed, aimed;	/* budgets too: for any address, and for the aim */
	u8 backoff;		/* it pauses for 2 to the power of this many ticks */
	bool is_wide;
	bool is_awaited;	/* it has not come back in this round */
};

/* Site ids, so that a module which is loaded again has the same samplers. */
static struct lg_intern owners __read_mostly;
static struct sampler *samplers __read_mostly;
static unsigned long *backing_off __read_mostly;
static unsigned int max_backoff __read_mostly;

static u16 round __read_mostly, round_began;
static atomic_t awaited_sites;

int lg_sampling_init(void)
{
	if (backoff_ms < MIN_BACKOFF_MS || backoff_ms > MAX_BACKOFF_MS) {
		pr_err("backoff_ms=%u is out of range; give %u to %u\n", backoff_ms, MIN_BACKOFF_MS,
		       MAX_BACKOFF_MS);
		return -EINVAL;
	}
	owners.bits = lg_arena_bits(LG_SHARE_SAMPLERS, sizeof(*samplers) + sizeof(u64),
				    LOCKGAP_FIELD_BITS);
	owners.keys = lg_arena_alloc(sizeof(u64) << owners.bits);
	samplers = lg_arena_alloc(sizeof(*samplers) << owners.bits);
	backing_off = lg_arena_alloc(BITS_TO_LONGS(1U << owners.bits) * sizeof(long));
	max_backoff = ilog2(backoff_ms / LG_TICK_MS);
	round = 1;
	round_began = lg_ticks();
	return owners.keys && samplers && backing_off ? 0 : -ENOMEM;
}

/* Of the run that @site is in. NULL until that has run. */
static struct sampler *sampler_of(const struct lockgap_site *site)
{
	u32 id = READ_ONCE((site - site->lead)->sampler);

	return id ? &samplers[id - 1] : NULL;
}

static noinline struct sampler *new_sampler(struct lockgap_site *site)
{
	bool added;
	u32 id = lg_intern(&owners, site->id, &added);

	if (!id) {
		lg_count(LG_DROPPED_TABLE_FULL);
		WRITE_ONCE(site->gate, 0);
		WRITE_ONCE(site->open, 0);
		return NULL;
	}
	samplers[id - 1] = (struct sampler){
		.budget = HOT_BUDGET,
		.cold_budget = COLD_BUDGET,
		.cold_since = lg_ticks() - COLD_TICKS,
	};
	WRITE_ONCE(site->sampler, id);
	return &samplers[id - 1];
}

/* Tells the driver's code what to call the hooks for. That may be stale; the sampler decides. */
static void publish(struct lockgap_site *site, struct sampler *sampler)
{
	u64 closed = READ_ONCE(sampler->closed);
	/* A context that checks everything needs one bit, whichever. */
	u64 open = READ_ONCE(sampler->armed) ? ~0ULL : ~closed ?: LOCKGAP_NO_LOCKS;
	bool aims = READ_ONCE(sampler->aimed);

	site -= site->lead;
	WRITE_ONCE(site->from, aims ? sampler->aim : sampler->window.from);
	WRITE_ONCE(site->span, aims ? 0 : lg_window_span(&sampler->window));
	WRITE_ONCE(site->open, open);
	WRITE_ONCE(site->gate,
		   aims || (sampler->is_wide && !sampler->window.is_spent) ? ~0ULL : open);
	if (!closed)
		return;
	/* A refill that this has overwritten is then made again. */
	smp_mb__before_atomic();
	set_bit(sampler - samplers, backing_off);
}

/* Pauses end at multiples of their length, so that hot sites are checked at the same time. */
static unsigned int ticks_until_refill(const struct sampler *sampler, u16 now)
{
	u16 mask = (1U << READ_ONCE(sampler->backoff)) - 1;

	return (now ^ READ_ONCE(sampler->refilled)) & ~mask ? 0 : mask + 1 - (now & mask);
}

static void back_off(struct lockgap_site *site, struct sampler *sampler, u64 signature, u16 now)
{
	if (!sampler->backoff) {
		sampler->backoff = 1;
		sampler->refilled = now;
	}
	sampler->hot |= signature;
	sampler->closed |= signature;
	publish(site, sampler);
	if (sampler->backoff < max_backoff || !ticks_until_refill(sampler, now))
		lg_tick_soon();
}

static noinline void end_hot_budget(struct lockgap_site *site, struct sampler *sampler,
				    u64 signature)
{
	u16 now = lg_ticks();

	sampler->budget = HOT_BUDGET;
	if ((u16)(now - sampler->refilled) < HOT_TICKS) {
		back_off(site, sampler, signature, now);
		return;
	}
	sampler->hot &= ~signature;
	sampler->cold_since = now;
	if (!sampler->closed)
		sampler->backoff = 0;
}

static noinline void end_cold_budget(struct lockgap_site *site, struct sampler *sampler,
				     u64 signature)
{
	u16 now = lg_ticks();

	if ((u16)(now - sampler->cold_since) < COLD_TICKS)
		back_off(site, sampler, signature, now);
	sampler->cold_budget = COLD_BUDGET;
	sampler->cold_since = now;
}

/* True if that was the last of it. */
static bool spend(u8 *budget)
{
	u8 left = READ_ONCE(*budget);

	WRITE_ONCE(*budget, left - !!left);
	return left <= 1;
}

enum lg_verdict lg_sample_by_time(struct lockgap_site *site, u64 signature)
{
	struct sampler *sampler;
	enum lg_verdict verdict;

	if (!sampling)
		return LG_RARE;
	sampler = sampler_of(site) ?: new_sampler(site);
	if (unlikely(!sampler))
		return LG_BY_ADDRESS;
	verdict = sampler->hot & signature ? LG_HOT : LG_RARE;

	if (READ_ONCE(sampler->armed)) {
		if (READ_ONCE(sampler->armed) != PINNED && spend(&sampler->armed))
			publish(site, sampler);
	} else if (sampler->closed & signature) {
		if (READ_ONCE(site->open) & signature)
			publish(site, sampler);
		return LG_BY_ADDRESS;
	} else if (verdict == LG_HOT) {
		if (spend(&sampler->budget))
			end_hot_budget(site, sampler, signature);
	} else if (spend(&sampler->cold_budget)) {
		end_cold_budget(site, sampler, signature);
	}
	return verdict;
}

static bool join_round(struct sampler *sampler)
{
	u16 now = READ_ONCE(round);

	if (likely(sampler->round == now))
		return false;
	sampler->round = now;
	sampler->is_awaited = true;
	atomic_inc(&awaited_sites);
	lg_window_place(&sampler->window, lg_hash(now, 32));
	return true;
}

static noinline void follow_window(struct lockgap_site *site, struct sampler *sampler)
{
	const struct lg_window *window = &sampler->window;
	u32 id = (site - site->lead)->id;

	if (window->has_moved && sampler->is_awaited) {
		sampler->is_awaited = false;
		atomic_dec(&awaited_sites);
	}
	if (window->thinnest)
		lg_record(LOCKGAP_RECORD_WINDOW, lockgap_key_of(id, lg_window_thinness(window), 0, 0));
	publish(site, sampler);
}

bool lg_sample_by_address(struct lockgap_site *site, unsigned long address)
{
	const struct lockgap_site *first = site - site->lead;
	struct sampler *sampler = sampler_of(site);
	u32 hash = lg_address_hash(address);
	struct lg_window *window;

	if (!sampler)
		return false;
	if (unlikely(sampler->aimed)) {
		if (hash == sampler->aim && spend(&sampler->aimed))
			publish(site, sampler);
		return hash == sampler->aim;
	}
	window = &sampler->window;
	if (!sampler->is_wide || !lg_window_takes(window, hash))
		return false;
	if (join_round(sampler) || window->is_spent || window->from != READ_ONCE(first->from) ||
	    lg_window_span(window) != READ_ONCE(first->span))
		follow_window(site, sampler);
	return true;
}

void lg_note_many_addresses(struct lockgap_site *site)
{
	struct sampler *sampler = sampler_of(site);

	if (sampler && !sampler->is_wide) {
		sampler->is_wide = true;
		publish(site, sampler);
	}
}

void lg_arm(struct lockgap_site *site, unsigned long address)
{
	struct sampler *sampler = sampler_of(site);

	/* Not while it has budget: two busy sites would keep each other from backing off. */
	if (!sampler || !sampler->closed || sampler->armed || sampler->aimed)
		return;
	if (sampler->is_wide) {
		sampler->aim = lg_address_hash(address);
		sampler->aimed = ARMED_BUDGET;
	} else {
		sampler->armed = ARMED_BUDGET;
	}
	publish(site, sampler);
}

void lg_pin(struct lockgap_site *site)
{
	struct sampler *sampler = sampler_of(site);

	if (sampler && (READ_ONCE(sampler->armed) != PINNED || ~READ_ONCE((site - site->lead)->open))) {
		WRITE_ONCE(sampler->armed, PINNED);
		publish(site, sampler);
	}
}

void lg_unpin(struct lockgap_site *site)
{
	struct sampler *sampler = sampler_of(site);

	if (sampler && READ_ONCE(sampler->armed) == PINNED) {
		WRITE_ONCE(sampler->armed, 0);
		publish(site, sampler);
	}
}

bool lg_site_is_cold(const struct lockgap_site *site)
{
	const struct sampler *sampler = sampler_of(site);

	return !sampler || !READ_ONCE(sampler->backoff);
}

static void refill(struct lockgap_site *site, struct sampler *sampler, u16 now)
{
	sampler->backoff = min(sampler->backoff + 2U, max_backoff);
	sampler->refilled = now;
	sampler->budget = HOT_BUDGET;
	sampler->aimed = 0;
	WRITE_ONCE(sampler->closed, 0);
	if (sampler->is_wide) {
		lg_window_refill(&sampler->window);
		join_round(sampler);
	}
	lg_pace_resume(site);
	publish(site, sampler);
}

/* Windows drift apart as they move on, and a new origin gives other objects their turn. */
static void end_round_if_due(u16 now)
{
	u16 age = now - round_began;

	if (age < SHORTEST_ROUND || (age < LONGEST_ROUND && atomic_read(&awaited_sites) > 0))
		return;
	round_began = now;
	atomic_set(&awaited_sites, 0);
	WRITE_ONCE(round, round + 1);
}

/* Returns how many ticks may pass until the next is due. */
static unsigned int refill_samplers(u16 now, bool only_if_due)
{
	unsigned int next = (1U << max_backoff) - now % (1U << max_backoff);
	unsigned int index;

	rcu_read_lock();
	for_each_set_bit(index, backing_off, 1U << owners.bits) {
		struct lockgap_site *site = lg_site(lg_intern_key(&owners, index + 1));
		unsigned int left = ticks_until_refill(&samplers[index], now);

		if (site && left && only_if_due) {
			next = min(next, left);
			continue;
		}
		test_and_clear_bit(index, backing_off);
		if (site)
			refill(site, &samplers[index], now);
	}
	rcu_read_unlock();
	return next;
}

void lg_sampling_refill(void)
{
	refill_samplers(lg_ticks(), false);
}

unsigned int lg_sampling_tick(void)
{
	u16 now = lg_ticks();

	end_round_if_due(now);
	return refill_samplers(now, true);
}
