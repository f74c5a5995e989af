// SPDX-License-Identifier: MIT OR GPL-2.0
#include <linux/export.h>
#include <linux/kallsyms.h>

#include "../common/arena.h"
#include "../common/counters.h"
#include "../common/records.h"
#include "../tables/intern.h"
#include "locks.h"
#include "memory.h"
#include "observed.h"
#include "order.h"

#define MAX_TOKENS_OF_SITE 16

struct lg_long_locksets lg_long_locksets;

/* By a symbol record's id: the key of its name, once that was needed. */
static unsigned long symbol_keys[1 << LG_SYMBOL_BITS];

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
	return held->flags & LOCKGAP_LOCK_SHARED;
}

static bool is_token(const struct lg_held *held)
{
	return held->flags & LOCKGAP_LOCK_TOKEN;
}

static u16 instance_of(unsigned long lock, unsigned int flags)
{
	u32 id = lg_intern_find(&initialised_locks, lock);
	u64 life = id ? READ_ONCE(lives[id - 1]) : 0;

	return lg_instance(lock + (life << 40), flags);
}

/* The id of its symbol, if it is a global of the kernel or of a module. */
static u32 symbol_of(unsigned long lock)
{
	return IS_ENABLED(CONFIG_KALLSYMS_ALL) && lock >= __START_KERNEL_map ?
	       lg_record(LOCKGAP_RECORD_SYMBOL, lock) : 0;
}

static noinline unsigned long key_of_symbol(unsigned long address)
{
	char name[KSYM_SYMBOL_LEN];

	sprint_symbol_no_offset(name, address);
	return lockgap_key_of_name(name, strcspn(name, " "));
}

/* A global that the kernel does not export, such as rtnl's mutex, is known to rules by name. */
static bool is_same_lock(const struct lg_observed_lock *observed, unsigned long lock, u8 flags)
{
	u32 id;

	if (!(flags & LOCKGAP_LOCK_GLOBAL))
		return observed->lock == lock;
	id = symbol_of(observed->lock);
	if (id && !READ_ONCE(symbol_keys[id - 1]))
		WRITE_ONCE(symbol_keys[id - 1], key_of_symbol(observed->lock));
	return id && READ_ONCE(symbol_keys[id - 1]) == lock;
}

static int index_in(const struct lg_observed *observed, unsigned long lock, u8 flags)
{
	int i = observed ? observed->count : 0;

	while (--i >= 0 && !is_same_lock(&observed->locks[i], lock, flags))
		;
	return i;
}

/* Adds what was observed and is not in @known, a bit for each. Returns the new count. */
static unsigned int describe_unpromised(struct lg_context *context,
					const struct lg_observed *observed, u64 known,
					u16 *instances, unsigned int count)
{
	unsigned int i;

	context->observed = 0;
	for (i = 0; observed && i < observed->count; i++) {
		const struct lg_observed_lock *held = &observed->locks[i];
		u32 taker;

		if (known & BIT_ULL(i))
			continue;
		instances[count++] = instance_of(held->lock, LG_HELD_UNPROMISED | held->is_shared);
		taker = lg_record(LOCKGAP_RECORD_SYMBOL, held->caller);
		if (taker)
			context->observed = lg_record(LOCKGAP_RECORD_OBSERVED,
						      lockgap_key_of(context->observed, taker,
								     symbol_of(held->lock),
								     held->is_shared));
	}
	return count;
}

static noinline bool describe(struct lg_context *context, const struct lg_observed *observed)
{
	u16 instances[LG_MAX_INSTANCES];
	unsigned int i;
	u32 lockset = 0;
	u64 known = 0;

	for (i = 0; i < context->held_count; i++) {
		const struct lg_held *held = &context->held[i];
		int index = index_in(observed, held->lock, held->flags);

		lockset = lg_record(LOCKGAP_RECORD_LOCKSET,
				    lockgap_key_of(lockset, held->site_id, 0, is_shared(held)));
		if (!lockset)
			return false;
		if (index >= 0)
			known |= BIT_ULL(index);
		instances[i] = instance_of(index >= 0 ? observed->locks[index].lock : held->lock,
					   is_shared(held));
	}
	i = describe_unpromised(context, observed, known, instances, i);
	lg_lockset_pack(&lg_long_locksets, &context->instances, instances, i);
	context->lockset = lockset;
	/* A long one may be evicted, and is put back by packing it again. */
	context->lockset_known = i <= LG_INLINE_INSTANCES;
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
		lg_flags_close(context, held);
		context->hot.own_locks--;
	}
	context->lockset_known = false;
	if (unlikely(held != &context->held[--context->held_count]))
		close_gap(context, held);
}

static bool can_check(u8 flags)
{
	return lg_observing == LOCKGAP_OBSERVING_ALL_LOCKS && !READ_ONCE(lg_observed_has_gaps) &&
	       (IS_ENABLED(CONFIG_KALLSYMS_ALL) || !(flags & LOCKGAP_LOCK_GLOBAL));
}

/* Code that is not instrumented may let go of a mutex that the driver took: mddev_unlock(). */
static noinline void forget_released(struct lg_context *context,
				     const struct lg_observed *observed)
{
	struct lg_held *held = &context->held[context->held_count];

	while (held-- != context->held) {
		if (held->is_observed && can_check(0) && index_in(observed, held->lock, 0) < 0)
			unlock(context, held);
	}
}

static noinline bool is_observed(unsigned long lock)
{
	bool found;

	preempt_disable();
	found = index_in(lg_observed_now(), lock, 0) >= 0;
	preempt_enable();
	return found;
}

bool lg_locks_describe(struct lg_context *context)
{
	const struct lg_observed *observed;
	bool is_described;
	u32 version;

	preempt_disable();
	observed = lg_observed_now();
	version = observed ? observed->version : 0;
	if (context->observed_version != version)
		forget_released(context, observed);
	is_described = (context->lockset_known && context->observed_version == version) ||
		       describe(context, observed);
	context->observed_version = version;
	preempt_enable();
	return is_described;
}

/*
 * A bit that marks each request as done is set like a lock, but never cleared. A thread that does
 * not return would pile those up, so the oldest of one site goes.
 */
static void limit_tokens_of(struct lg_context *context, const struct lockgap_site *site)
{
	unsigned int i = context->held_count, count = 0;

	while (i--) {
		if (context->held[i].site_id == site->id && ++count == MAX_TOKENS_OF_SITE) {
			lg_count(LG_EVICTED_TOKENS);
			unlock(context, &context->held[i]);
		}
	}
}

/* Several such sites can fill the list together. The oldest bit of a site that has more goes. */
static bool evict_repeated_token(struct lg_context *context)
{
	struct lg_held *end = &context->held[context->held_count], *held, *later;

	for (held = context->held; held != end; held++) {
		for (later = held + 1; is_token(held) && later != end; later++) {
			if (later->site_id == held->site_id) {
				lg_count(LG_EVICTED_TOKENS);
				unlock(context, held);
				return true;
			}
		}
	}
	return false;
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
	if (evict_repeated_token(context))
		return true;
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
				 unsigned long lock, u8 flags)
{
	struct lg_held *held = &context->held[context->held_count++];

	held->lock = lock;
	held->site_id = site->id;
	held->flags = flags;
	held->core_depth = context->model_depth;
	held->is_observed = lg_observing && preemptible() && is_observed(lock);
	context->lockset_known = false;
	if (held->core_depth)
		return;
	context->hot.own_locks++;
	lg_flags_open(context, held);
}

static int innermost_rwsem(const struct lg_observed *observed)
{
	int i = observed ? observed->count : 0;

	while (--i >= 0 && observed->locks[i].type != LG_RWSEM)
		;
	return i;
}

/*
 * Holds a rule's promise against what the core really holds, and corrects the mode in @flags.
 * False if the lock does not count. Models run with preemption off.
 */
static bool is_promise_kept(struct lg_context *context, const struct lockgap_site *site,
			    unsigned long lock, u8 *flags)
{
	const struct lg_observed *observed;
	int index;

	if (*flags & LOCKGAP_LOCK_UNCHECKED)
		return true;
	observed = lg_observed_now();
	index = *flags & LOCKGAP_LOCK_INNERMOST ? innermost_rwsem(observed) :
						  index_in(observed, lock, *flags);
	if (index >= 0) {
		lg_count(LG_PROMISES_CHECKED);
		*flags &= ~LOCKGAP_LOCK_SHARED;
		*flags |= observed->locks[index].is_shared ? LOCKGAP_LOCK_SHARED : 0;
		return true;
	}
	if (*flags & LOCKGAP_LOCK_OPTIONAL)
		return false;
	if (!can_check(*flags))
		return true;
	/* A function that is two kinds of callback gets the promises of both. */
	if (!context->has_other_model)
		lg_record(LOCKGAP_RECORD_NOT_HELD,
			  lockgap_key_of(site->id, context->frames[context->depth - 1].function_id,
					 0, 0));
	return false;
}

static noinline void hold_with_care(struct lg_context *context, struct lockgap_site *site,
				    unsigned long lock)
{
	struct lg_held *held = find_held(context, lock);
	u8 flags = site->flags;

	if (!lock || (flags & LOCKGAP_LOCK_TOKEN && held))
		return;
	/* It could not have been taken again unless something had let it go. */
	if (held && held->is_observed && !is_shared(held))
		unlock(context, held);
	if (context->model_depth && !is_promise_kept(context, site, lock, &flags))
		return;
	if (flags & LOCKGAP_LOCK_TOKEN)
		limit_tokens_of(context, site);
	if (context->held_count == LG_MAX_HELD && !make_room(context))
		return;
	lg_flags_catch_up(context);
	hold(context, site, lock, flags);
}

void __lockgap_lock(struct lockgap_context *hot, struct lockgap_site *site, unsigned long lock)
{
	struct lg_context *context = lg_context_of(hot);

	if (unlikely(!lock || site->flags & LOCKGAP_LOCK_TOKEN || hot->own_locks ||
		     context->model_depth || context->held_count == LG_MAX_HELD))
		hold_with_care(context, site, lock);
	else
		hold(context, site, lock, site->flags);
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
		held->flags |= LOCKGAP_LOCK_SHARED;
		context->lockset_known = false;
	}
}
