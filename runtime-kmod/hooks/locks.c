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

void lg_lock_init(const struct lg_context *context, unsigned long lock)
{
	bool added;
	u32 id;

	/* Some drivers initialise one lock again and again. */
	if (!lg_mark_if_new(lock, lg_function_of(context)))
		return;
	/* With no room here two lives look like one lock, which can only hide a race. */
	id = lg_intern(&initialised_locks, lock, &added);
	if (!id)
		lg_meet_limit(LG_UNCOUNTED_LOCK_LIVES, lg_function_of(context));
	else if (!added)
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
	return IS_ENABLED(CONFIG_KALLSYMS_ALL) && lg_is_global(lock) ?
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

/* For any lock but the innermost, the caller closes the gap. */
static __always_inline void forget(struct lg_context *context, const struct lg_held *held)
{
	context->hot.signature = ror64(context->hot.signature, held->turn);
	context->lockset_known = false;
	context->held_count--;
}

static noinline void unlock(struct lg_context *context, struct lg_held *held)
{
	if (held->state & LG_HELD_WITHOUT_SECTION)
		lg_flags_close_blindly(context, held->lock);
	else if (!held->core_depth)
		lg_flags_close_with_care(context, held->lock);
	forget(context, held);
	if (held != &context->held[context->held_count])
		memmove(held, held + 1, (&context->held[context->held_count] - held) * sizeof(*held));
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
		if (held->state & LG_HELD_OBSERVED && !READ_ONCE(lg_observed_has_gaps) &&
		    index_in(observed, held->lock, 0) < 0)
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
			lg_meet_limit(LG_EVICTED_TOKENS, lg_function_of(context));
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
				lg_meet_limit(LG_EVICTED_TOKENS, lg_function_of(context));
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

	if (evict_repeated_token(context))
		return true;
	lg_meet_limit(LG_DROPPED_TOO_MANY_LOCKS, lg_function_of(context));
	context->locks_lost = true;
	lg_flags_open_blindly(context);
	for (i = 0; i < context->held_count; i++) {
		if (is_token(&context->held[i])) {
			unlock(context, &context->held[i]);
			return true;
		}
	}
	return false;
}

static __always_inline struct lg_held *remember(struct lg_context *context,
						const struct lockgap_site *site, unsigned long lock)
{
	struct lg_held *held = &context->held[context->held_count];
	u64 copy;

	BUILD_BUG_ON(offsetof(struct lockgap_site, turn) - offsetof(struct lockgap_site, id) !=
		     offsetof(struct lg_held, turn) - offsetof(struct lg_held, site_id));
	__builtin_memcpy(&copy, (void *)site + offsetof(struct lockgap_site, id), sizeof(copy));
	__builtin_memcpy((void *)held + offsetof(struct lg_held, site_id), &copy, sizeof(copy));
	held->lock = lock;
	context->held_count++;
	context->hot.signature = rol64(context->hot.signature, site->turn);
	context->lockset_known = false;
	return held;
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
 * False if the lock does not count. With preemption off.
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
			  lockgap_key_of(site->id, context->frames[context->hot.depth - 1].function_id,
					 0, 0));
	return false;
}

static bool has_room_for(struct lg_context *context, const struct lockgap_site *site)
{
	if (site->flags & LOCKGAP_LOCK_TOKEN)
		limit_tokens_of(context, site);
	return context->held_count < LG_MAX_HELD || make_room(context);
}

/* False if there is nothing to take. */
static bool prepare_to_take(struct lg_context *context, const struct lockgap_site *site,
			    unsigned long lock)
{
	struct lg_held *held;

	if (!lock || context == &lg_nowhere)
		return false;
	held = find_held(context, lock);
	if (held && site->flags & LOCKGAP_LOCK_TOKEN)
		return false;
	/* It could not have been taken again unless something had let it go. */
	if (held && held->state & LG_HELD_OBSERVED && !is_shared(held))
		unlock(context, held);
	return true;
}

static noinline void lock_with_care(struct lg_context *context, struct lockgap_site *site,
				    unsigned long lock)
{
	struct lg_held *held;

	if (!prepare_to_take(context, site, lock) || !has_room_for(context, site))
		return;
	held = remember(context, site, lock);
	if (lg_observing && lg_took_sleeping_lock() && is_observed(lock))
		held->state = LG_HELD_OBSERVED;
	if (likely(context->hot.own_locks < LG_MAX_SECTIONS)) {
		lg_flags_open(context, lock);
		return;
	}
	held->state |= LG_HELD_WITHOUT_SECTION;
	lg_meet_limit(LG_UNFOLLOWED_SECTIONS, lg_function_of(context));
	lg_flags_open_blindly(context);
}

static __always_inline bool needs_care(const struct lg_context *context,
				       const struct lockgap_site *site, unsigned long lock)
{
	return unlikely(!lock || site->flags & (LOCKGAP_LOCK_TOKEN | LOCKGAP_LOCK_OPTIONAL) ||
			context->held_count >= context->quick_locks);
}

void __lockgap_lock(struct lockgap_context *hot, struct lockgap_site *site, unsigned long lock)
{
	struct lg_context *context = lg_context_of(hot);

	/* While locks are observed, it is the sleeping ones that need care. */
	if (unlikely(context->held_count >= context->quick_locks) &&
	    (context->held_count >= LG_MAX_SECTIONS || lg_took_sleeping_lock())) {
		lock_with_care(context, site, lock);
		return;
	}
	remember(context, site, lock);
	lg_flags_open(context, lock);
}
EXPORT_SYMBOL(__lockgap_lock);

void __lockgap_try_lock(struct lockgap_context *hot, struct lockgap_site *site, unsigned long lock)
{
	if (needs_care(lg_context_of(hot), site, lock))
		lock_with_care(lg_context_of(hot), site, lock);
	else
		__lockgap_lock(hot, site, lock);
}
EXPORT_SYMBOL(__lockgap_try_lock);

static noinline void hold_with_care(struct lg_context *context, struct lockgap_site *site,
				    unsigned long lock)
{
	u8 flags = site->flags;
	struct lg_held *held;

	preempt_disable();
	if (prepare_to_take(context, site, lock) && is_promise_kept(context, site, lock, &flags) &&
	    has_room_for(context, site)) {
		held = remember(context, site, lock);
		held->flags = flags;
		held->core_depth = context->hot.depth;
	}
	preempt_enable();
}

void __lockgap_hold(struct lockgap_context *hot, struct lockgap_site *site, unsigned long lock)
{
	struct lg_context *context = lg_context_of(hot);

	if (needs_care(context, site, lock))
		hold_with_care(context, site, lock);
	else
		remember(context, site, lock)->core_depth = context->hot.depth;
}
EXPORT_SYMBOL(__lockgap_hold);

static noinline void unlock_with_care(struct lg_context *context, unsigned long lock)
{
	struct lg_held *held = lock ? find_held(context, lock) : NULL;

	if (held)
		unlock(context, held);
	else if (lock && context->locks_lost)
		lg_flags_close_blindly(context, lock);
}

void __lockgap_unlock(struct lockgap_context *hot, unsigned long lock)
{
	struct lg_context *context = lg_context_of(hot);
	struct lg_held *held = (void *)context + offsetof(struct lg_context, held_guard) +
			       context->held_count * sizeof(*held);

	if (unlikely(held->lock != lock || held->core_depth | held->state)) {
		unlock_with_care(context, lock);
		return;
	}
	forget(context, held);
	lg_flags_close(context);
}
EXPORT_SYMBOL(__lockgap_unlock);

static noinline void drop_leftovers(struct lg_context *context)
{
	struct lg_held *held = &context->held[context->held_count];
	bool outermost = context->hot.depth == 1;

	while (held-- != context->held) {
		/* A task may keep a mutex from one callback to the next, as seq_file does. */
		if (held->core_depth == context->hot.depth ||
		    (outermost && (is_token(held) || context->level != LOCKGAP_TASK)))
			unlock(context, held);
	}
	if (outermost)
		context->locks_lost = 0;
}

void lg_locks_leave_callback(struct lg_context *context)
{
	struct lg_held *held = &context->held[context->held_count];

	while (held-- != context->held && held->core_depth == context->hot.depth)
		forget(context, held);
	if (context->held_count || context->locks_lost)
		drop_leftovers(context);
}

/* If this context took the token, this unlocks it. Otherwise it is a release to the next taker. */
void lg_unlock_token(struct lg_context *context, unsigned long token)
{
	if (!find_held(context, token))
		__lockgap_release(&context->hot, token);
	unlock_with_care(context, token);
}

void lg_lock_downgrade(struct lg_context *context, unsigned long lock)
{
	struct lg_held *held = find_held(context, lock);

	if (held) {
		held->flags |= LOCKGAP_LOCK_SHARED;
		context->lockset_known = false;
	}
}
