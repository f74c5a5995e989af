// SPDX-License-Identifier: MIT OR GPL-2.0
#include <linux/hash.h>

#include "flags.h"
#include "sync.h"

/*
 * One clock for all of a lock's flags. Its version shows whether any of them has changed, and
 * list nodes that do not fit in struct lg_held are released to it.
 */
static __always_inline struct lg_clock *any_flag(const struct lg_held *held)
{
	return lg_object_at(rol64(held->lock, 24));
}

/* A write is ordered after reads and writes, and a read after writes only. */
static struct lg_clock *clock_of(const struct lg_held *held, unsigned long flag, bool writes)
{
	return lg_object_at((writes ? flag : ~flag) ^ rol64(held->lock, 24));
}

static void acquire_flag(struct lg_context *context, const struct lg_held *held,
			 unsigned long flag, bool writes)
{
	lg_clock_acquire(context->thread, clock_of(held, flag, true));
	if (writes)
		lg_clock_acquire(context->thread, clock_of(held, flag, false));
}

/*
 * True if this context has done the same exchange of clocks lately. It mostly has: critical
 * sections repeat, and clocks change only after a checked access.
 */
static __always_inline bool done_before(struct lg_context *context, u64 state)
{
	u64 *memo = &context->flag_memo[hash_64(state, LG_FLAG_MEMO_BITS)];

	if (likely(*memo == state))
		return true;
	*memo = state;
	return false;
}

static __always_inline u64 mix(u64 digest, u64 value)
{
	return rol64((digest ^ value) * GOLDEN_RATIO_64, 29);
}

static __always_inline u64 digest_of(const struct lg_context *context, const struct lg_held *held)
{
	u64 digest = mix(0, held->lock);
	unsigned int word;

	for (word = 0; word < LOCKGAP_FLAG_WORDS; word++)
		digest = mix(digest, held->flags[word]);
	return mix(digest, READ_ONCE(context->thread->version));
}

static __always_inline bool any_set(const u64 *flags)
{
	unsigned int word;
	u64 all = 0;

	for (word = 0; word < LOCKGAP_FLAG_WORDS; word++)
		all |= flags[word];
	return all;
}

static noinline void acquire_each(struct lg_context *context, const struct lg_held *held)
{
	unsigned int bit;

	for_each_set_bit(bit, (const unsigned long *)held->flags, LOCKGAP_FLAG_BITS)
		acquire_flag(context, held, bit / 2 + 1, bit & 1);
}

static noinline void release_each(struct lg_context *context, const struct lg_held *held)
{
	unsigned int bit;

	for_each_set_bit(bit, (const unsigned long *)held->flags, LOCKGAP_FLAG_BITS)
		lg_clock_release(context->thread, clock_of(held, bit / 2 + 1, bit & 1));
	lg_clock_note_change(any_flag(held));
}

static noinline void acquire_touched(struct lg_context *context)
{
	struct lg_held *held;
	unsigned int word;

	for (held = context->held; held < &context->held[context->held_count]; held++) {
		if (held->core_depth)
			continue;
		for (word = 0; word < LOCKGAP_FLAG_WORDS; word++)
			held->flags[word] |= context->hot.flags[word];
		if (!done_before(context,
				 digest_of(context, held) + READ_ONCE(any_flag(held)->version)))
			acquire_each(context, held);
	}
	memset(context->hot.flags, 0, sizeof(context->hot.flags));
}

void lg_flags_acquire(struct lg_context *context)
{
	if (any_set(context->hot.flags))
		acquire_touched(context);
}

void lg_flags_release(struct lg_context *context, struct lg_held *held)
{
	lg_flags_acquire(context);
	if (any_set(held->flags)) {
		context->epoch = 0;
		if (!done_before(context, digest_of(context, held)))
			release_each(context, held);
	}
	while (unlikely(held->node_count)) {
		context->epoch = 0;
		lg_clock_release(context->thread, held->nodes[--held->node_count]);
	}
}

static bool releases_at_unlock(const struct lg_held *held, const struct lg_clock *object)
{
	unsigned int i;

	for (i = 0; i < held->node_count; i++) {
		if (held->nodes[i] == object)
			return true;
	}
	return false;
}

void lg_flags_touch_node(struct lg_context *context, unsigned long node, bool writes)
{
	struct lg_held *held;

	for (held = context->held; held < &context->held[context->held_count]; held++) {
		struct lg_clock *mine;

		if (held->core_depth)
			continue;
		mine = clock_of(held, node, writes);
		if (releases_at_unlock(held, mine))
			continue;
		if (!held->node_count)
			lg_clock_acquire(context->thread, any_flag(held));
		acquire_flag(context, held, node, writes);
		if (held->node_count < LG_NODES_PER_LOCK - 1)
			held->nodes[held->node_count++] = mine;
		else if (held->node_count < LG_NODES_PER_LOCK)
			held->nodes[held->node_count++] = any_flag(held);
	}
}
