// SPDX-License-Identifier: MIT OR GPL-2.0
#include <linux/export.h>
#include <linux/hash.h>

#include "flags.h"
#include "sync.h"

u8 __lockgap_published[LOCKGAP_PUBLISHED_NAMES];
EXPORT_SYMBOL(__lockgap_published);

#define for_each_section(section, context)						\
	for (unsigned long left = (context)->sections_in_use;				\
	     left && ((section) = &(context)->sections[__ffs(left)]); left &= left - 1)

/*
 * The key of one clock for all of a lock's flags. Its version shows whether any of them has
 * changed, and what does not fit in a struct lg_section is released to it.
 */
static __always_inline unsigned long any_flag(unsigned long lock)
{
	return rol64(lock, 24);
}

/* A write is ordered after reads and writes, and a read after writes only. */
static unsigned long key_of(unsigned long lock, unsigned long flag, bool writes)
{
	return (writes ? flag : ~flag) ^ any_flag(lock);
}

static void acquire_key(struct lg_context *context, unsigned long key)
{
	lg_clock_acquire(context->thread, lg_object_to_read(key));
}

static void release_key(struct lg_context *context, unsigned long key)
{
	context->epoch = 0;
	lg_clock_release(context->thread, lg_object(key));
}

static void acquire_flag(struct lg_context *context, unsigned long lock, unsigned long flag,
			 bool writes)
{
	acquire_key(context, key_of(lock, flag, true));
	if (writes)
		acquire_key(context, key_of(lock, flag, false));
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

static __always_inline u64 digest_of(const struct lg_context *context,
				     const struct lg_section *section)
{
	u64 digest = mix(0, section->lock);
	unsigned int word;

	for (word = 0; word < LOCKGAP_FLAG_WORDS; word++)
		digest = mix(digest, section->flags[word]);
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

static noinline void acquire_each(struct lg_context *context, const struct lg_section *section)
{
	unsigned int bit;

	acquire_key(context, any_flag(section->lock));
	for_each_set_bit(bit, (const unsigned long *)section->flags, LOCKGAP_FLAG_BITS)
		acquire_flag(context, section->lock, bit / 2 + 1, bit & 1);
}

static noinline void release_each(struct lg_context *context, const struct lg_section *section)
{
	unsigned int bit;

	for_each_set_bit(bit, (const unsigned long *)section->flags, LOCKGAP_FLAG_BITS)
		release_key(context, key_of(section->lock, bit / 2 + 1, bit & 1));
	lg_clock_note_change(lg_object(any_flag(section->lock)));
}

static noinline void acquire_touched(struct lg_context *context)
{
	struct lg_section *section;
	unsigned int word;

	for_each_section(section, context) {
		u64 version = READ_ONCE(lg_object_to_read(any_flag(section->lock))->version);

		for (word = 0; word < LOCKGAP_FLAG_WORDS; word++)
			section->flags[word] |= context->hot.flags[word];
		if (!done_before(context, digest_of(context, section) + version))
			acquire_each(context, section);
	}
	memset(context->hot.flags, 0, sizeof(context->hot.flags));
}

void lg_flags_acquire(struct lg_context *context)
{
	if (any_set(context->hot.flags))
		acquire_touched(context);
}

void lg_flags_open(struct lg_context *context, struct lg_held *held)
{
	struct lg_section *section;

	/* Flags that were touched with no lock held order nothing. */
	memset(context->hot.flags, 0, sizeof(context->hot.flags));
	held->section = ffz(context->sections_in_use);
	/* With no room to follow its flags, it is ordered after all that went before. */
	if (unlikely(held->section == LG_MAX_SECTIONS)) {
		lg_clock_after_all(&lg_timeline, context->thread);
		return;
	}
	context->sections_in_use |= BIT(held->section);
	section = &context->sections[held->section];
	section->lock = held->lock;
	section->node_count = 0;
	memset(section->flags, 0, sizeof(section->flags));
}

void lg_flags_close(struct lg_context *context, const struct lg_held *held)
{
	struct lg_section *section = &context->sections[held->section];

	lg_flags_acquire(context);
	if (unlikely(held->section == LG_MAX_SECTIONS)) {
		release_key(context, any_flag(held->lock));
		return;
	}
	if (any_set(section->flags)) {
		context->epoch = 0;
		if (!done_before(context, digest_of(context, section)))
			release_each(context, section);
	}
	while (unlikely(section->node_count))
		release_key(context, section->nodes[--section->node_count]);
	context->sections_in_use &= ~BIT(held->section);
}

/* False if it was to be released anyway. */
static bool release_at_unlock(struct lg_section *section, unsigned long key)
{
	unsigned int i;

	for (i = 0; i < section->node_count; i++) {
		if (section->nodes[i] == key)
			return false;
	}
	if (section->node_count < LG_NODES_PER_LOCK - 1)
		section->nodes[section->node_count++] = key;
	else if (section->node_count < LG_NODES_PER_LOCK)
		section->nodes[section->node_count++] = any_flag(section->lock);
	return true;
}

void lg_flags_event(struct lg_context *context, enum lockgap_event event, unsigned long node)
{
	bool writes = event == LOCKGAP_WRITE_FLAG || event == LOCKGAP_PUBLISH;
	struct lg_section *section;

	/* A pointer to an object is not the list node at its start. */
	if (event == LOCKGAP_PUBLISH || event == LOCKGAP_FETCH)
		node++;
	for_each_section(section, context) {
		bool is_new = event == LOCKGAP_FETCH ||
			      release_at_unlock(section, key_of(section->lock, node, writes));

		if (is_new && event != LOCKGAP_PUBLISH) {
			acquire_key(context, any_flag(section->lock));
			acquire_flag(context, section->lock, node, writes);
		}
	}
}
