// SPDX-License-Identifier: MIT OR GPL-2.0
#include <linux/export.h>

#include "../common/arena.h"
#include "../common/counters.h"
#include "../common/records.h"
#include "../tables/intern.h"
#include "locks.h"
#include "memory.h"
#include "order.h"

/* A lock in memory that was freed and reused is another lock, so initialisations are counted. */
static struct lg_intern initialised_locks __read_mostly;
static u16 *lives __read_mostly;

int lg_locks_init(void)
{
	initialised_locks.keys = lg_arena_array(LG_SHARE_LOCK_LIVES, sizeof(u64), 15,
						&initialised_locks.bits);
	lives = lg_arena_alloc(sizeof(*lives) << initialised_locks.bits);
	return initialised_locks.keys && lives ? 0 : -ENOMEM;
}

void lg_lock_init(unsigned long lock)
{
	bool added;
	u32 id;

	/* Some drivers initialise one lock again and again. */
	if (!lg_mark_if_new(lock))
		return;
	/* With no room here two lives look like one lock, which can only hide a race. */
	id = lg_intern(&initialised_locks, lock, &added);
	if (id && !added)
		WRITE_ONCE(lives[id - 1], lives[id - 1] + 1);
}

static bool is_shared(const struct lg_held *held)
{
	return held->site_flags & LOCKGAP_SITE_SHARED;
}

static bool is_token(const struct lg_held *held)
{
	return held->site_flags & LOCKGAP_SITE_TOKEN;
}

static u16 instance_of(const struct lg_held *held)
{
	u32 id = lg_intern_find(&initialised_locks, held->lock);
	u64 life = id ? READ_ONCE(lives[id - 1]) : 0;

	return (lg_hash(held->lock + (life << 40), 15) ?: 1) << 1 | is_shared(held);
}

bool lg_locks_describe(struct lg_context *context)
{
	u32 lockset = 0;
	unsigned int i;

	if (context->lockset_known)
		return true;

	memset(context->instances, 0, sizeof(context->instances));
	for (i = 0; i < context->held_count; i++) {
		const struct lg_held *held = &context->held[i];
		u64 key = lockgap_key_of(lockset, held->site_id, 0, is_shared(held));

		lockset = lg_record(LOCKGAP_RECORD_LOCKSET, key);
		if (!lockset)
			return false;
		context->instances[i] = instance_of(held);
	}
	context->lockset = lockset;
	context->lockset_known = true;
	return true;
}

static __always_inline struct lg_held *find_held(struct lg_context *context, unsigned long lock)
{
	struct lg_held *held = &context->held[context->held_count];

	while (held-- != context->held) {
		if (held->lock == lock)
			return held;
	}
	return NULL;
}

static noinline void close_gap(struct lg_context *context, struct lg_held *held)
{
	memmove(held, held + 1, (&context->held[context->held_count] - held) * sizeof(*held));
}

static __always_inline void unlock(struct lg_context *context, struct lg_held *held)
{
	if (!held->core_depth) {
		lg_flags_release(context, held);
		context->hot.own_locks--;
	}
	context->lockset_known = false;
	if (unlikely(held != &context->held[--context->held_count]))
		close_gap(context, held);
}

/*
 * With too many locks held, one has to be forgotten, and the order that its flags would give.
 * A token is chosen: it would be dropped when the callback returns anyway, whereas a mutex may
 * be held beyond that.
 */
static noinline bool make_room(struct lg_context *context)
{
	unsigned int i;

	if (context == &lg_nowhere)
		return false;
	lg_count(LG_DROPPED_TOO_MANY_LOCKS);
	context->locks_lost = true;
	lg_order_lost();
	for (i = 0; i < context->held_count; i++) {
		if (is_token(&context->held[i])) {
			unlock(context, &context->held[i]);
			return true;
		}
	}
	return false;
}

static __always_inline void hold(struct lg_context *context, struct lockgap_site *site,
				 unsigned long lock)
{
	struct lg_held *held = &context->held[context->held_count++];

	held->lock = lock;
	held->site_id = site->id;
	held->site_flags = site->flags;
	held->core_depth = context->model_depth;
	context->lockset_known = false;
	if (held->core_depth)
		return;
	context->hot.own_locks++;
	held->node_count = 0;
	memset(held->flags, 0, sizeof(held->flags));
	/* Flags that were touched with no lock held order nothing. */
	memset(context->hot.flags, 0, sizeof(context->hot.flags));
}

static noinline void hold_with_care(struct lg_context *context, struct lockgap_site *site,
				    unsigned long lock)
{
	if (!lock || (site->flags & LOCKGAP_SITE_TOKEN && find_held(context, lock)))
		return;
	if (context->held_count == LG_MAX_HELD && !make_room(context))
		return;
	lg_flags_catch_up(context);
	hold(context, site, lock);
}

void __lockgap_lock(struct lockgap_context *hot, struct lockgap_site *site, unsigned long lock)
{
	struct lg_context *context = lg_context_of(hot);

	if (unlikely(!lock || site->flags & LOCKGAP_SITE_TOKEN || hot->own_locks ||
		     context->held_count == LG_MAX_HELD))
		hold_with_care(context, site, lock);
	else
		hold(context, site, lock);
}
EXPORT_SYMBOL(__lockgap_lock);

void __lockgap_unlock(struct lockgap_context *hot, unsigned long lock)
{
	struct lg_context *context = lg_context_of(hot);
	struct lg_held *held = lock ? find_held(context, lock) : NULL;

	if (likely(held))
		unlock(context, held);
}
EXPORT_SYMBOL(__lockgap_unlock);

void lg_locks_leave_callback(struct lg_context *context)
{
	struct lg_held *held = &context->held[context->held_count];
	bool outermost = context->depth == 1;

	while (held-- != context->held) {
		/* A task may keep a mutex from one callback to the next, as seq_file does. */
		if (held->core_depth == context->depth ||
		    (outermost && (is_token(held) || context->level != LOCKGAP_TASK)))
			unlock(context, held);
	}
	if (outermost)
		context->locks_lost = 0;
}

/* If this context took the token, this unlocks it. Otherwise it is a release to the next taker. */
void lg_unlock_token(struct lg_context *context, unsigned long token)
{
	struct lg_held *held = find_held(context, token);

	if (held)
		unlock(context, held);
	else
		lg_release(context, lg_object(token));
}

void lg_lock_downgrade(struct lg_context *context, unsigned long lock)
{
	struct lg_held *held = find_held(context, lock);

	if (held) {
		held->site_flags |= LOCKGAP_SITE_SHARED;
		context->lockset_known = false;
	}
}
