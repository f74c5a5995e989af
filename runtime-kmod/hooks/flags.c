// SPDX-License-Identifier: MIT OR GPL-2.0
#include "flags.h"

bool lg_overflowed_locks[LG_OVERFLOW_PLACES] __read_mostly;

struct flags {
	u64 words[LOCKGAP_FLAG_WORDS];
};

/* All that were touched since @section began. */
static struct flags flags_of(const struct lg_context *context, const struct lg_section *section)
{
	struct flags flags = {};

	lg_add_flags(flags.words, context->hot.flags);
	while (++section != context->sections + context->hot.own_locks)
		lg_add_flags(flags.words, section->outer_flags);
	return flags;
}

static noinline void acquire_each(struct lg_context *context, const struct lg_section *section,
				  struct lg_note note)
{
	struct flags flags = flags_of(context, section);
	unsigned int bit;

	lg_acquire_key(context, any_flag(section->lock));
	for_each_set_bit(bit, (const unsigned long *)flags.words, LOCKGAP_FLAG_BITS)
		acquire_flag(context, section->lock, bit / 2 + 1, bit & 1);
	lg_note_keep(note);
}

static noinline void release_each(struct lg_context *context, const struct lg_section *section,
				  struct lg_note note)
{
	struct flags flags = flags_of(context, section);
	unsigned int bit;

	for_each_set_bit(bit, (const unsigned long *)flags.words, LOCKGAP_FLAG_BITS)
		lg_release_key(context, key_of(section->lock, bit / 2 + 1, bit & 1));
	lg_add(version_of(section->lock), 1);
	lg_note_keep(note);
}

static __always_inline void acquire_flags(struct lg_context *context,
					  const struct lg_section *section, const u64 *flags)
{
	struct lg_note note = note_of_flags(context, section->lock, flags);

	if (!lg_note_is_kept(note))
		acquire_each(context, section, note);
}

static __always_inline void release_flags(struct lg_context *context,
					  const struct lg_section *section, u64 digest)
{
	struct lg_note note = lg_note_of_release(context->memo, context->thread, digest);

	context->epoch = 0;
	if (!lg_note_is_kept(note))
		release_each(context, section, note);
}

static noinline void acquire_nested(struct lg_context *context)
{
	struct lg_section *section;
	struct flags flags = {};

	lg_add_flags(flags.words, context->hot.flags);
	for_each_section(section, context) {
		if (lg_any_flag(flags.words))
			acquire_flags(context, section, flags.words);
		lg_add_flags(flags.words, section->outer_flags);
	}
}

void lg_flags_acquire(struct lg_context *context)
{
	/* Nobody knows what its tasks have acquired, so they release all that has happened. */
	if (unlikely(context == &lg_nowhere)) {
		lg_clock_after_all(&lg_timeline, context->thread);
		return;
	}
	context->caught_up = lg_flags_mark(context);
	if (context->hot.own_locks > 1)
		acquire_nested(context);
	else if (lg_any_flag(context->hot.flags))
		acquire_flags(context, context->sections, context->hot.flags);
}

static __always_inline void release_nodes(struct lg_context *context, struct lg_section *section)
{
	while (section->node_count)
		lg_release_key(context, section->nodes[--section->node_count]);
	if (context->hot.own_locks == 1)
		context->has_nodes = false;
}

static noinline void exchange(struct lg_context *context, struct lg_section *section)
{
	struct flags flags = flags_of(context, section);

	lg_flags_catch_up(context);
	if (lg_any_flag(flags.words))
		release_flags(context, section, digest_of(section->lock, flags.words));
	release_nodes(context, section);
}

static noinline void exchange_and_pop(struct lg_context *context)
{
	exchange(context, &context->sections[context->hot.own_locks - 1]);
	lg_flags_pop(context);
}

/* The nodes may all be an outer section's. */
static noinline void close_nested(struct lg_context *context)
{
	if (lg_any_flag(context->hot.flags) || context->sections[context->hot.own_locks - 1].node_count)
		exchange_and_pop(context);
	else
		lg_flags_pop(context);
}

static noinline void exchange_and_note(struct lg_context *context, struct lg_note note)
{
	exchange_and_pop(context);
	lg_note_keep(note);
}

static noinline void release_nodes_and_pop(struct lg_context *context)
{
	release_nodes(context, context->sections);
	context->hot.own_locks = 0;
}

/* For the usual section, which is inside no other, one note stands for the acquire and the release. */
void lg_flags_exchange_and_close(struct lg_context *context)
{
	unsigned long lock = context->sections->lock;
	struct lg_note note;

	if (context->hot.own_locks != 1) {
		close_nested(context);
		return;
	}
	note = lg_note_of_exchange(context->memo, context->thread,
				   digest_of(lock, context->hot.flags), version_of(lock));
	if (!lg_note_is_kept(note)) {
		exchange_and_note(context, note);
		return;
	}
	context->epoch = 0;
	if (context->has_nodes)
		release_nodes_and_pop(context);
	else
		context->hot.own_locks = 0;
}

void lg_flags_open_blindly(struct lg_context *context)
{
	lg_clock_after_all(&lg_timeline, context->thread);
}

void lg_flags_close_blindly(struct lg_context *context, unsigned long lock)
{
	note_overflow(lock);
	lg_flags_catch_up(context);
	lg_release_key(context, any_flag(lock));
}

/* Locks need not be let go in the order that they were taken. */
static void close_outer(struct lg_context *context, struct lg_section *section)
{
	exchange(context, section);
	lg_add_flags(section[1].outer_flags, section->outer_flags);
	context->hot.own_locks--;
	memmove(section, section + 1,
		(context->sections + context->hot.own_locks - section) * sizeof(*section));
	context->sections[context->hot.own_locks].node_count = 0;
}

void lg_flags_close_with_care(struct lg_context *context, unsigned long lock)
{
	struct lg_section *innermost = &context->sections[context->hot.own_locks - 1];
	struct lg_section *section = innermost;

	while (section != context->sections && section->lock != lock)
		section--;
	if (section == innermost)
		lg_flags_close(context);
	else
		close_outer(context, section);
}
